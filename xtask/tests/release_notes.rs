const WORKFLOW: &str = include_str!("../../.github/workflows/release.yml");
const NOTES: &str = include_str!("../src/release-notes.md");

#[test]
fn each_system_that_is_built_has_a_curl_line() {
    let after_names = WORKFLOW.split("- { target: ").skip(1);
    let targets: Vec<&str> = after_names.filter_map(|rest| rest.split(',').next()).collect();

    assert!(!targets.is_empty());
    for target in targets {
        let archive =
            format!("/baton-{target}.{}", if target.contains("windows") { "zip" } else { "tar.gz" });
        assert!(NOTES.lines().any(|line| line.starts_with("curl") && line.contains(&archive)), "{target}");
    }
}
