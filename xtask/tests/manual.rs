//! The README, the changelog and the pages under docs/.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

#[derive(Default)]
struct Page {
    anchors: Vec<String>,
    links: Vec<String>,
}

impl Page {
    fn read(file: &Path) -> Self {
        let (text, mut page) = (fs::read_to_string(file).unwrap(), Self::default());
        let mut heading = String::new();
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(words) | Event::Code(words) => heading += &words,
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor_on_github(&heading)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                _ => {}
            }
        }
        page
    }
}

fn anchor_on_github(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
    anchor
}

fn pages() -> Vec<PathBuf> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    WalkDir::new(repository.join("docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|file| file.extension().is_some_and(|extension| extension == "md"))
        .chain([repository.join("README.md"), repository.join("CHANGELOG.md")])
        .collect()
}

fn leads_somewhere(link: &str, from: &Path) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { from.to_owned() } else { from.with_file_name(path) };
    target.exists() && (anchor.is_empty() || Page::read(&target).anchors.iter().any(|known| known == anchor))
}

#[test]
fn every_link_inside_the_repository_leads_to_its_file_and_heading() {
    let mut broken = Vec::new();
    for file in pages() {
        for link in Page::read(&file).links {
            if !link.contains("://") && !leads_somewhere(&link, &file) {
                broken.push(format!("{}: {link}", file.display()));
            }
        }
    }

    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
