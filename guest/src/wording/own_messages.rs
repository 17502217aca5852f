//! How Baton knows its own messages again, when a host has stored them under the user's role.

/// Each message is one paragraph, which starts in one of these ways. The mark alone would not do, since a user may
/// type that too. Transcripts outlive releases, so an opening stays here after its message has been reworded.
pub const OWN_MESSAGE_OPENINGS: [&str; 9] = [
    "[Baton] Continue the work of ",
    "[Baton] The context was handed over.",
    "[Baton] The user attached these images",
    "[Baton] The user has pinned these rules.",
    "[Baton] These rules are withdrawn,",
    "[Baton] These words of the user's hold again:",
    "[Baton] This context will soon be handed over.",
    "[Baton] Write a handoff note of ",
    "[Baton] Your receipt for the handoff is ",
];

#[cfg(test)]
mod tests {
    use super::OWN_MESSAGE_OPENINGS;
    use crate::wording::*;

    #[test]
    fn every_message_of_batons_has_a_known_opening() {
        let for_adapters: serde_json::Value = serde_json::from_str(ADAPTER_WORDING).unwrap();
        let messages = [
            for_adapters["take_prompt"].as_str().unwrap(),
            CARRY_ON,
            CARRIED_IMAGES,
            NEW_PINS,
            WITHDRAWN,
            RESTORED,
            RECEIPT_STILL_DUE,
            &side_note_request(),
            &tagged_note_request("baton-note-1"),
        ];

        for message in messages {
            assert!(OWN_MESSAGE_OPENINGS.iter().any(|opening| message.starts_with(opening)), "{message}");
        }
    }
}
