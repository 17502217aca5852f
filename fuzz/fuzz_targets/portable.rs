//! Any file is refused with nothing stored, or else becomes a session that can be read, handed off and sent on.

#![no_main]

use baton_fuzz::MemoryHost;
use baton_fuzz::stores::SECOND_SESSION;
use baton_guest::wit::ReplyStyle::Text;
use baton_scan::text::Checksum;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    take(file.into());
    let Some(mut host) = take(with_true_checksum(file)) else { return };
    for line in ["sessions", "recall queue", "recall --step 1", "recall --turn 1", "review", "now"] {
        host.command(line, Text);
    }
    assert_eq!(host.command("show", Text).text.matches("</baton-brief>").count(), 1);
    if !host.command("export --to again", Text).failed {
        let exported = host.files.unwrap().remove("again").unwrap();
        assert!(take(exported).is_some(), "Baton refuses a file that it wrote");
    }
});

/// None if the file is refused.
fn take(file: Vec<u8>) -> Option<MemoryHost> {
    let mut host = MemoryHost::new("", usize::MAX);
    host.files = Some([("work".into(), file)].into());
    if host.open("taker", SECOND_SESSION).command("take --file work", Text).failed {
        assert!(!host.store.values().any(|text| text.contains(r#""session":"file-"#)));
        return None;
    }
    Some(host)
}

/// No fuzzer can guess a checksum, though whoever makes a file can compute one.
fn with_true_checksum(file: &[u8]) -> Vec<u8> {
    let (mut sealed, mut checksum) = (Vec::new(), Checksum::default());
    for line in file.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end) {
        if !line.is_empty() && !line.starts_with(br#"{"sha256""#) {
            checksum.add_line(line);
            sealed.extend([line, b"\n"].concat());
        }
    }
    sealed.extend(format!("{{\"sha256\":\"{}\"}}\n", checksum.digits()).bytes());
    sealed
}
