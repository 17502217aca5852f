//! Reads commits, the branch and pull requests from what `git` and `gh` print.

use super::move_last;
use super::shell::{CommandLine, is_literal};
use super::work::{MAX_COMMITS, Work};
use crate::text::one_line;
use crate::transcript::event::{Return, Verdict};

const MAX_COMMIT_CHARS: usize = 110;

impl Work {
    /// Notes the commits and the pull request that a command reported.
    pub fn read_git_output(&mut self, line: &CommandLine, result: &Return) {
        let output = &result.text;
        let has_rebased = line.runs("git", &["rebase", "pull"]) && output.contains("Successfully rebased");
        if has_rebased || (line.runs("git", &["--amend"]) && result.verdict == Verdict::Succeeded) {
            self.drop_hashes();
        }
        if line.runs("git", &["commit", "cherry-pick", "revert"]) {
            if !output.lines().any(|line| reported_commit(line).is_some()) {
                self.read_quiet_commits(line, result);
            }
            for (branch, commit) in output.lines().filter_map(reported_commit) {
                self.branch = Some(one_line(branch, 120));
                self.committed(&commit);
            }
        }
        let is_pull_request = |word: &&str| {
            word.starts_with("https://") && word.contains("/pull/") && !word.contains("/pull/new/")
        };
        if line.runs("gh", &["create"])
            && let Some(address) = output.split_whitespace().rfind(is_pull_request)
        {
            self.opened_pull_request(address);
        }
    }

    /// A commit that git did not report counts if a log in the output lists it, or if the line's status is its own too.
    fn read_quiet_commits(&mut self, line: &CommandLine, result: &Return) {
        for commit in line.commits() {
            // Scripts make quiet commits in scratch repositories too.
            let is_in_project =
                commit.folder.is_empty() || self.inside(&format!("{}/", commit.folder)).is_some();
            if !is_in_project || !is_literal(&commit.folder) {
                continue;
            }
            let logged = result.text.lines().find_map(|line| logged_commit(line, &commit.subject));
            // After a commit that failed, the log may list an earlier one with the same subject.
            let logged = logged.filter(|logged| !self.commits.contains(&one_line(logged, MAX_COMMIT_CHARS)));
            let has_succeeded = commit.is_shown_by_status && result.exit_code == Some(0);
            if let Some(commit) = logged.or(has_succeeded.then_some(commit.subject)) {
                self.committed(&commit);
            }
        }
    }

    /// Commits that git has rewritten keep only their subjects.
    fn drop_hashes(&mut self) {
        for commit in &mut self.commits {
            if let Some((_, subject)) = commit.split_once(' ').filter(|(hash, _)| is_hash(hash)) {
                *commit = subject.into();
            }
        }
    }

    fn committed(&mut self, commit: &str) {
        self.changed_since_commit = 0;
        move_last(&mut self.commits, one_line(commit, MAX_COMMIT_CHARS), MAX_COMMITS);
    }
}

/// The branch, and "hash subject", from git's line `[main 3f2a9c1] Subject`.
fn reported_commit(line: &str) -> Option<(&str, String)> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (branch, hash) = place.rsplit_once(' ')?;
    is_hash(hash).then(|| (branch.trim_end_matches(" (root-commit)"), format!("{hash} {subject}")))
}

/// "hash subject", if the line is `3f2a9c1 (HEAD -> main) Subject` as `git log --oneline` prints it.
fn logged_commit(line: &str, subject: &str) -> Option<String> {
    let (hash, rest) = line.trim_end().split_once(' ')?;
    let names = rest.strip_suffix(subject)?;
    (is_hash(hash) && (names.is_empty() || names.starts_with('('))).then(|| format!("{hash} {subject}"))
}

fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
