//! The formats of transcripts, and how a row shows which one it is in.

use crate::host::problem::Problem;
use baton_scan::fields;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    ClaudeCode,
    Pi,
    OhMyPi,
    Arcane,
    Hermes,
    Neutral,
    Codex,
    OpenCode,
    Kilo,
    /// An application's messages. No file is taken for these.
    Messages,
}

impl Format {
    /// The name of the host that writes it.
    pub fn host(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Pi => "pi",
            Self::OhMyPi => "oh-my-pi",
            Self::Arcane => "arcane",
            Self::Hermes => "hermes",
            Self::Neutral => "neutral",
            Self::OpenCode => "opencode",
            Self::Kilo => "kilo",
            Self::Codex => "codex",
            Self::Messages => crate::wording::APPLICATION,
        }
    }

    /// Whether only that host can start a handoff, so that neither a threshold nor a pause does.
    pub fn has_fixed_trigger(self) -> bool {
        self == Self::Codex
    }

    /// The count at which that host compacts by default, where that is known.
    pub fn trigger(self, window: u32) -> Option<u32> {
        match self {
            Self::ClaudeCode => window.checked_sub(33_000),
            Self::Pi => window.checked_sub(16_384),
            Self::OpenCode | Self::Kilo => window.checked_sub(32_000),
            Self::Codex => Some(window / 10 * 9),
            Self::OhMyPi | Self::Arcane | Self::Hermes | Self::Neutral | Self::Messages => None,
        }
    }
}

/// The fields that tell what a row is, whatever else it holds.
#[derive(Default)]
pub(super) struct FormatClues {
    pub row_type: Value,
    baton: Value,
    role: Value,
    message: Option<()>,
    pub messages: Option<()>,
    pad: Option<()>,
    pub session_id: Value,
    pub hermes_session_id: Value,
    started_at: Option<()>,
    pub cwd: Value,
    pub id: Value,
    uuid: Value,
    pub is_sidechain: bool,
    pub agent_id: Option<()>,
    pub entrypoint: String,
    info: Option<()>,
    parts: Option<()>,
    /// Kilo's rows are OpenCode's, so the `baton` command marks them.
    is_kilos: bool,
    pub payload: Option<Payload>,
}

#[derive(Default)]
pub(super) struct Payload {
    pub cwd: Option<String>,
}

fields!(Payload { b"cwd" => cwd });

fields!(FormatClues {
    b"type" => row_type,
    b"baton" => baton,
    b"role" => role,
    b"message" => message,
    b"messages" => messages,
    b"pad" => pad,
    b"sessionId" => session_id,
    b"session_id" => hermes_session_id,
    b"started_at" => started_at,
    b"cwd" => cwd,
    b"id" => id,
    b"uuid" => uuid,
    b"isSidechain" => is_sidechain,
    b"agentId" => agent_id,
    b"entrypoint" => entrypoint,
    b"info" => info,
    b"parts" => parts,
    b"isKilos" => is_kilos,
    b"payload" => payload,
});

impl FormatClues {
    pub fn format(&self) -> Result<Option<Format>, Problem> {
        Ok(Some(match self.row_type.as_str() {
            None if self.baton == 1 => Format::Neutral,
            None if self.baton.is_number() => {
                return Err(Problem::in_transcript("the transcript is in a newer format: upgrade Baton"));
            }
            None if self.is_kilos => Format::Kilo,
            None if self.info.is_some() && self.messages.or(self.parts).is_some() => Format::OpenCode,
            None if self.messages.is_some() && (self.id.is_string() || self.started_at.is_some()) => {
                Format::Hermes
            }
            None if self.role.is_string() && (self.id.is_number() || !self.hermes_session_id.is_null()) => {
                Format::Hermes
            }
            Some("session_meta" | "event_msg" | "response_item" | "turn_context")
                if self.payload.is_some() =>
            {
                Format::Codex
            }
            Some("title") if self.pad.is_some() => Format::OhMyPi,
            Some("session") if self.id.is_string() || self.cwd.is_string() => Format::Pi,
            Some("message") if self.message.is_some() && self.role.is_null() => Format::Pi,
            Some("user" | "assistant") if self.message.is_some() => Format::ClaudeCode,
            Some(_) if !self.session_id.is_null() || self.uuid.is_string() => Format::ClaudeCode,
            _ => return Ok(None),
        }))
    }
}
