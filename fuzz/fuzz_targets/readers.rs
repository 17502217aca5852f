//! Any bytes give a refusal or one whole brief within budget, wherever the chunks are cut.

#![no_main]

use baton_fuzz::MemoryHost;
use baton_guest::wit::ReplyStyle::Text;

libfuzzer_sys::fuzz_target!(|transcript: &[u8]| {
    let mut host = MemoryHost::new(transcript, usize::MAX);
    let brief = host.command("brief --budget 2000", Text);
    assert_eq!(brief, MemoryHost::new(transcript, 61).command("brief --budget 2000", Text));
    if !brief.failed {
        assert!(brief.text.chars().count() <= 2000);
        assert_eq!(brief.text.matches("</baton-brief>").count(), 1);
        for line in ["replay", "write", "recall --turn 1"] {
            host.command(line, Text);
        }
    }
});
