//! A session stays its repository's through expiry, moves and new clones.

use crate::world::World;
use crate::{has, lacks};
use baton_guest::internal::PastSession;
use baton_guest::wit::{Audience, Effect, Extension, Moment, Pair, ReplyStyle};

const DAY_MS: u64 = 86_400_000;

impl World {
    /// Makes `folder` the working folder. With `is_new`, a repository that has no id yet is there.
    fn go_to(&mut self, folder: &str, is_new: bool) {
        self.host.situation.project = folder.into();
        if is_new {
            self.host.git.insert(folder.into(), String::new());
        }
    }

    fn let_all_expire(&mut self) {
        self.host.now_ms += 40 * DAY_MS;
        self.run("asker", "prune");
        lacks(&self.stored(), &["Price the"]);
    }

    /// As `baton import` does for one session. Returns what it was told.
    fn import(&mut self, name: &str, past: PastSession) -> String {
        let mut fields = past.fields();
        fields.push(Pair { name: "imported-at-ms".into(), value: self.host.now_ms.to_string() });
        let host = self.host_of(name);
        host.situation.audience = Audience::Shell;
        host.mark(Moment::Other(Extension { name: "record".into(), fields }));
        host.situation.audience = Audience::Interactive;
        let text = |effect: &Effect| match effect {
            Effect::Notify(notice) => Some(notice.text.clone()),
            _ => None,
        };
        host.effects.iter().filter_map(text).collect()
    }

    fn finds(&mut self, prompt: &str) -> bool {
        self.run("asker", &format!("recall {prompt}")).contains(prompt)
    }

    fn only_repository(&mut self) -> String {
        let listed = self.host_of("asker").command("sessions --all", ReplyStyle::Json).text;
        let listed: serde_json::Value = serde_json::from_str(&listed).unwrap();
        listed["repositories"][0]["repository"].as_str().unwrap().into()
    }
}

fn with_soup_in_app() -> World {
    let mut world = World::new();
    world.go_to("/app", true);
    world.say("a", "Price the soup.");
    world
}

#[test]
fn expired_session_goes_to_another_repository_at_its_path_only_when_that_asks() {
    let mut world = with_soup_in_app();
    let earlier = world.only_repository();
    world.let_all_expire();
    world.go_to("/app", true);

    has(&world.import("a", PastSession::default()), &[&format!("`baton import --repository {earlier}`")]);
    assert!(!world.finds("Price the soup."));

    world.import("a", PastSession { earlier_clone: Some(&earlier), ..PastSession::default() });
    assert!(world.finds("Price the soup."));
}

#[test]
fn moved_repository_imports_its_expired_sessions_and_no_others_from_elsewhere() {
    let mut world = with_soup_in_app();
    world.tell("stranger", "Feed the okapi.");
    let id = world.host.git.remove("/app").unwrap();
    world.host.git.insert("/shop".into(), id);
    world.go_to("/shop", false);
    world.let_all_expire();

    for name in ["a", "stranger"] {
        world.import(name, PastSession { ran_elsewhere: true, ..PastSession::default() });
    }

    assert!(world.finds("Price the soup."));
    lacks(&world.stored(), &["okapi"]);
}

#[test]
fn session_that_ran_in_two_repositories_is_imported_with_this_ones_part() {
    let mut world = with_soup_in_app();
    world.go_to("/zoo", true);
    world.say("a", "Feed the okapi.");
    world.go_to("/app", false);
    world.let_all_expire();

    world.import("a", PastSession::default());

    assert!(world.finds("Price the soup."));
    lacks(&world.stored(), &["okapi"]);
}

#[test]
fn session_that_went_on_in_a_new_clone_is_made_whole_by_importing_the_earlier_one() {
    let mut world = with_soup_in_app();
    world.run("a", "pin Use tabs.");
    let earlier = world.only_repository();
    world.go_to("/app", true);
    world.say("a", "Price the tea.");
    assert!(!world.finds("Price the soup."));

    world.import("a", PastSession { earlier_clone: Some(&earlier), ..PastSession::default() });

    let shown = world.run("asker", "show a");
    has(&shown, &["Price the soup.", "Price the tea."]);
    lacks(&shown, &["recording was off"]);
    has(&world.run("a", "pin"), &["Use tabs."]);
}

#[test]
fn pruned_repository_leaves_none_of_its_words_in_the_handoffs_of_another() {
    let mut world = with_soup_in_app();
    world.go_to("/zoo", true);
    world.say("a", "Feed the okapi.");
    has(&world.hand_off("a"), &["Price the soup."]);
    world.go_to("/app", false);

    world.run("asker", "prune --repository --yes");

    lacks(&world.stored(), &["soup"]);
}

#[test]
fn turns_before_one_that_was_killed_while_off_can_be_imported_again() {
    let mut world = with_soup_in_app();
    world.host.situation.environment = vec![Pair { name: "BATON_REMEMBER".into(), value: "off".into() }];
    world.host_of("a").mark(Moment::Prompted);
    world.tell("a", "Feed the okapi.");
    world.host.situation.environment.clear();
    world.let_all_expire();

    world.import("a", PastSession::default());

    assert!(world.finds("Price the soup."));
    lacks(&world.stored(), &["okapi"]);
}

#[test]
fn list_of_all_counts_what_has_expired_and_is_still_on_the_disk() {
    let mut world = with_soup_in_app();
    world.host.now_ms += 40 * DAY_MS;

    has(&world.run("asker", "sessions --all"), &["0 sessions", "1 expired session"]);
}

#[test]
fn id_that_an_editor_saved_with_a_byte_order_mark_is_the_same_id() {
    let mut world = with_soup_in_app();

    world.host.git.get_mut("/app").unwrap().insert(0, '\u{feff}');

    assert!(world.finds("Price the soup."));
}
