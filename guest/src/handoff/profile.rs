//! What a fresh session did not keep of its parent's profile, and the commands that restore it.

use crate::wit::{Opening, Profile};

/// Each entry names what was lost and, where the host has one, the command to type.
pub fn losses(host: &str, wanted: &Profile, opening: &Opening) -> Vec<String> {
    let got = &opening.profile;
    let lost = |wanted: &Option<String>, got: &Option<String>| wanted.clone().filter(|_| wanted != got);
    let mut losses = Vec::new();
    let mut add = |what: String, command: Option<String>| {
        losses.push(command.map_or(what.clone(), |command| format!("{what} (`{command}`)")));
    };
    let is_pi = matches!(host, "pi" | "oh-my-pi" | "arcane");
    if let Some(model) = wanted
        .model
        .as_ref()
        .filter(|_| wanted.model != got.model || lost(&wanted.provider, &got.provider).is_some())
    {
        let command = match &wanted.provider {
            Some(provider) if host == "hermes" => format!("/model {model} --provider {provider}"),
            Some(provider) if is_pi => format!("/model {provider}/{model}"),
            _ => format!("/model {model}"),
        };
        add("the model".into(), Some(command));
    }
    if let Some(endpoint) =
        lost(&wanted.endpoint, &got.endpoint).map(|endpoint| crate::text::clean(&endpoint).into_owned())
    {
        add(
            format!("the endpoint {endpoint}"),
            (host == "hermes").then(|| format!("hermes config set model.base_url {endpoint}")),
        );
    }
    if let Some(level) = lost(&wanted.thinking, &got.thinking) {
        let command = match host {
            "hermes" => Some(format!("/reasoning {level}")),
            "claude-code" => Some(format!("/effort {level}")),
            _ => (host == "pi").then(|| format!("/thinking {level}")),
        };
        add(format!("the thinking level {level}"), command);
    }
    if let Some(budget) = wanted.iteration_budget.filter(|_| wanted.iteration_budget != got.iteration_budget)
    {
        let session = opening.session.as_ref().filter(|_| host == "hermes");
        add(
            format!("the budget of {budget} iterations"),
            session.map(|id| format!("hermes chat --resume {id} --max-turns {budget}")),
        );
    }
    losses
}
