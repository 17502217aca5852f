//! What Baton says at a usage limit, and of starting another host.

const OFFER: &str = "This is a usage limit. To go on in another agent,";

/// `work` is the option of `take` that picks the session. `command` is None where no other host is known to have Baton.
pub fn offer(work: &str, command: Option<&str>) -> String {
    format!("{OFFER} {}", run_take(&format!(" {work}"), command))
}

/// A session that stays open may go on by itself once the limit resets, beside the one that has taken its work.
pub const THEN_CLOSE: &str = " Then close this session.";

pub fn offer_without_recording(command: Option<&str>) -> String {
    format!("{OFFER} type `/baton write`, since recording is off, and then {}", run_take("", command))
}

fn run_take(work: &str, command: Option<&str>) -> String {
    match command {
        Some(command) => format!("run `baton take{work} --in {command}` in this folder."),
        None => {
            format!("run `baton take{work} --in HOST` in this folder, with that agent's command for HOST.")
        }
    }
}

pub const THEN_AGAIN: &str = " Then run this command again.";
pub const NOT_FOR_AN_AGENT: &str = "`--in` starts another agent, and this is an agent's shell: run the same command in a terminal of your own";
pub const NOT_WITH_JSON: &str =
    "give either `--json` or `--in`, since the host that starts prints what it likes";
pub const ID_IS_NOT_PLAIN: &str =
    "has characters that a host could misread: start the host yourself, and type `/baton take --last` there";

/// `cause` may name another command of `take`'s, which picks the work.
pub fn not_started(cause: &str, command: &str) -> String {
    format!("{cause}\nNo host was started. Give `--in {command}` again with the work that you mean.")
}

pub fn unknown_host(commands: &[&str], installed: &[&str]) -> String {
    format!("is not a host that Baton knows. Give one of {}.{}", commands.join(", "), on_the_path(installed))
}

fn on_the_path(installed: &[&str]) -> String {
    match installed {
        [] => String::new(),
        _ => format!(" Installed here: {}.", installed.join(", ")),
    }
}

/// `work` has the options of `take` that pick the work, each after a space.
pub fn needs_a_shell(work: &str, command: &str) -> String {
    format!(
        "only the `baton` command can start a host: in a shell in this folder, run `baton take{work} --in {command}`"
    )
}

/// `own` is the id of the session in which `--in` was typed, if another can take it by that.
pub fn needs_a_shell_for_this_session(own: Option<&str>, command: &str) -> String {
    match own {
        Some(id) => needs_a_shell(&format!(" --from {id}"), command) + " to continue this session",
        None => needs_a_shell("", command) + ", once `/baton write` has saved this session's handoff",
    }
}

pub fn not_on_the_path(title: &str, command: &str, installed: &[&str]) -> String {
    format!(
        "there is no `{command}` on the PATH: install {title}, or name another host.{}",
        on_the_path(installed)
    )
}

pub fn needs_a_terminal(title: &str) -> String {
    format!("{title} takes work only in a terminal, and there is none here: run the same command in one")
}
