//! Lays the saved settings, the project's file and the environment over the defaults.

use super::off::OffPeriod;
use super::{Layer, Setting, Settings, SetupFault};
use crate::host::HostLink;
use crate::host::extensions::Checkout;
use crate::host::problem::{Problem, Result};
use crate::store::Store;
use crate::text::{clean, one_line};
use crate::wit::{Effect, Outcome, Situation};
use serde_json::Value;

const MAX_PROJECT_FILE_BYTES: usize = 64 << 10;
const MAX_KEYS_NAMED: usize = 5;
/// A cloned project is not trusted with the others.
const PROJECT_SETTINGS: [Setting; 2] = [Setting::Threshold, Setting::Mode];

impl Settings {
    pub async fn load(host: &HostLink, store: &Store, situation: &Situation) -> Self {
        let mut settings = Self::default();
        settings.store_problem = settings.lay_saved(store).await.err();
        let file = host.0.perform(Effect::ReadProjectSettings).await;
        let file = project_file(file);
        let enclosing = Checkout::read(situation).enclosing_settings;
        let mut files =
            file.iter().flatten().map(Vec::as_slice).chain(enclosing.into_iter().map(str::as_bytes));
        let forbids_recording = files.any(forbids_recording);
        let parsed = file.and_then(|file| file.map_or(Ok(Value::Null), |bytes| parse(&bytes)));
        if let Err(cause) = parsed.map(|file| settings.lay_project(&file)) {
            let but = if forbids_recording { " Recording stays off here." } else { "" };
            let what = format!("This project's .baton.json is ignored: {cause}.{but}");
            let fix = if forbids_recording { "Fix the file." } else { "Fix the file, or delete it." };
            settings.faults.push(SetupFault { what, fix: fix.into() });
        }
        // The store has one time of retention, which a single process must not shorten for all.
        for setting in Setting::ALL.into_iter().filter(|setting| *setting != Setting::Retain) {
            let variable = setting.variable();
            if let Some(pair) = situation
                .environment
                .iter()
                .find(|pair| pair.name == variable && !pair.value.trim().is_empty())
            {
                settings.lay(setting, &pair.value, Layer::Environment);
            }
        }
        if forbids_recording {
            settings.lay(Setting::Remember, "off", Layer::Project);
        }
        settings
    }

    async fn lay_saved(&mut self, store: &Store) -> Result<()> {
        let names = store.list("settings").await?;
        for setting in
            Setting::ALL.into_iter().filter(|setting| names.iter().any(|name| name == setting.name()))
        {
            if let Some(text) = store.read_text(&setting.key()).await? {
                self.lay(setting, &text, Layer::Saved);
            }
        }
        self.off_periods = names.iter().filter_map(|name| OffPeriod::parse(name)).collect();
        self.is_saved_on = self.records();
        Ok(())
    }

    fn lay_project(&mut self, file: &Value) {
        let ignored = ignored_keys(file);
        if !ignored.is_empty() {
            self.faults.push(SetupFault {
                what: format!("Baton ignores {} in this project's .baton.json.", ignored.join(", ")),
                fix: "That file can set only `threshold`, `mode` and `remember`.".into(),
            });
        }
        for setting in PROJECT_SETTINGS {
            match &file[setting.name()] {
                Value::Null => {}
                Value::String(text) => self.lay(setting, text, Layer::Project),
                other => self.lay(setting, &crate::host::json::write_sorted(other.clone()), Layer::Project),
            }
        }
    }

    fn lay(&mut self, setting: Setting, given: &str, source: Layer) {
        let Err(cause) = self.set(setting, given) else {
            self.sources[setting as usize] = source;
            return;
        };
        if self.fall_back_to_safety(setting) {
            self.sources[setting as usize] = source;
        }
        let (name, place) = (setting.name(), source.place(setting));
        let (what, fix) = match (source, setting) {
            (Layer::Saved, Setting::Enabled) => (
                format!("The saved choice of on or off is damaged: {cause}."),
                "Run `/baton on` or `/baton off`.".into(),
            ),
            (Layer::Saved, _) => (
                format!("The saved {name} is damaged: {cause}."),
                format!("Set it anew with `/baton {name} VALUE`."),
            ),
            _ => (format!("The {name} in {place} is not valid: {cause}."), format!("Correct {place}.")),
        };
        self.faults.push(SetupFault { what, fix });
    }

    /// For a value that cannot be read. Returns false if the earlier value is safe, and stays.
    fn fall_back_to_safety(&mut self, setting: Setting) -> bool {
        match setting {
            Setting::Threshold => self.threshold = None,
            // Whoever wrote it may have meant to stop the recording.
            Setting::Remember => self.remembers = false,
            Setting::Retain => self.retained_days = None,
            _ => return false,
        }
        true
    }
}

/// The keys that look like settings and that a project's file cannot set. One such as `$schema` is no setting.
fn ignored_keys(file: &Value) -> Vec<String> {
    let counts = |key: &str| {
        PROJECT_SETTINGS.iter().any(|setting| setting.name() == key)
            || key.eq_ignore_ascii_case(Setting::Remember.name())
    };
    let keys = file.as_object().into_iter().flat_map(|object| object.keys());
    keys.filter(|key| key.trim_start().starts_with(char::is_alphabetic) && *key != "comment" && !counts(key))
        .take(MAX_KEYS_NAMED)
        .map(|key| format!("`{}`", one_line(&clean(key), 40)))
        .collect()
}

/// None where there is no file, or the host has no such thing as a project.
fn project_file(outcome: Outcome) -> Result<Option<Vec<u8>>> {
    match outcome {
        Outcome::Content(content) => crate::host::bytes(content.data).map(Some),
        Outcome::Failed(cause) => Err(Problem::new(one_line(&cause.text, 200))),
        _ => Ok(None),
    }
}

/// A file that names `remember` and cannot be read was meant to turn it off, since it can do nothing else.
fn forbids_recording(bytes: &[u8]) -> bool {
    match parse(bytes) {
        Ok(file) => file.as_object().into_iter().flatten().any(|(name, value)| match value {
            _ if !name.eq_ignore_ascii_case(Setting::Remember.name()) => false,
            Value::Null | Value::Bool(true) => false,
            Value::String(text) => super::amount::switch(text) != Ok(true),
            _ => true,
        }),
        // In UTF-16 each of its letters has a zero beside it.
        Err(_) => {
            String::from_utf8_lossy(bytes).replace('\0', "").to_lowercase().contains(Setting::Remember.name())
        }
    }
}

fn parse(bytes: &[u8]) -> Result<Value> {
    if bytes.len() > MAX_PROJECT_FILE_BYTES {
        return Err(Problem::new("it is larger than 64 KiB"));
    }
    let text = str::from_utf8(bytes).map_err(|_| Problem::new("it is not UTF-8"))?;
    match serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')) {
        Ok(file) if file.is_object() => Ok(file),
        Ok(_) => Err(Problem::new("it is not a JSON object")),
        Err(error) => Err(Problem::new(format!("it is not valid JSON ({error})"))),
    }
}
