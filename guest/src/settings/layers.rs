//! Lays the saved settings, the project's file and the environment over the defaults.

use super::{Fault, Setting, Settings, Source};
use crate::host::Host;
use crate::host::problem::{Problem, Result};
use crate::store::Store;
use crate::wit::{Effect, Outcome, Pair};
use serde_json::Value;

const MAX_PROJECT_FILE_BYTES: usize = 64 << 10;
/// A cloned project is not trusted with the others.
const PROJECT_SETTINGS: [Setting; 2] = [Setting::Threshold, Setting::Mode];

impl Settings {
    pub async fn load(host: &Host, store: &Store, environment: &[Pair]) -> Self {
        let mut settings = Self::default();
        settings.store_problem = settings.lay_saved(store).await.err();
        let file = host.0.perform(Effect::ReadProjectSettings).await;
        if let Err(cause) = project_file(file).map(|file| settings.lay_project(&file)) {
            let what = format!("This project's .baton.json is ignored: {cause}.");
            settings.faults.push(Fault { what, fix: "Mend the file, or delete it.".into() });
        }
        for setting in Setting::ALL {
            let variable = setting.variable();
            if let Some(pair) =
                environment.iter().find(|pair| pair.name == variable && !pair.value.trim().is_empty())
            {
                settings.lay(setting, &pair.value, Source::Environment);
            }
        }
        settings
    }

    async fn lay_saved(&mut self, store: &Store) -> Result<()> {
        let names = store.list("settings").await?;
        for setting in
            Setting::ALL.into_iter().filter(|setting| names.iter().any(|name| name == setting.name()))
        {
            if let Some(text) = store.read_text(&setting.key()).await? {
                self.lay(setting, &text, Source::Saved);
            }
        }
        Ok(())
    }

    fn lay_project(&mut self, file: &Value) {
        for setting in PROJECT_SETTINGS {
            match &file[setting.name()] {
                Value::Null => {}
                Value::String(text) => self.lay(setting, text, Source::Project),
                other => self.lay(setting, &crate::host::json::write_sorted(other.clone()), Source::Project),
            }
        }
    }

    fn lay(&mut self, setting: Setting, given: &str, source: Source) {
        let result = self.set(setting, given);
        if result.is_ok() || setting == Setting::Threshold {
            self.sources[setting as usize] = source;
        }
        let Err(cause) = result else { return };
        let (name, place) = (setting.name(), source.place(setting));
        let (what, fix) = match (source, setting) {
            (Source::Saved, Setting::Enabled) => {
                (format!("The saved switch is damaged: {cause}."), "Run `/baton on` or `/baton off`.".into())
            }
            (Source::Saved, _) => (
                format!("The saved {name} is damaged: {cause}."),
                format!("Set it anew with `/baton {name} VALUE`."),
            ),
            _ => (format!("The {name} in {place} is not valid: {cause}."), format!("Correct {place}.")),
        };
        if setting == Setting::Threshold {
            self.threshold = None;
        }
        // Whoever wrote a value that cannot be read may have meant to stop the recording.
        self.remembers &= setting != Setting::Remember;
        self.faults.push(Fault { what, fix });
    }
}

/// Null where there is no file, or the host has no such thing as a project.
fn project_file(outcome: Outcome) -> Result<Value> {
    let bytes = match outcome {
        Outcome::Content(content) => crate::host::bytes(content.data)?,
        Outcome::Failed(cause) => return Err(Problem::new(crate::text::one_line(&cause.text, 200))),
        _ => return Ok(Value::Null),
    };
    if bytes.len() > MAX_PROJECT_FILE_BYTES {
        return Err(Problem::new("it is larger than 64 KiB"));
    }
    let text = str::from_utf8(&bytes).map_err(|_| Problem::new("it is not UTF-8"))?;
    match serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')) {
        Ok(file) if file.is_object() => Ok(file),
        Ok(_) => Err(Problem::new("it is not a JSON object")),
        Err(error) => Err(Problem::new(format!("it is not valid JSON ({error})"))),
    }
}
