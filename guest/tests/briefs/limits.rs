//! The offer at a usage limit.

use crate::world::World;
use baton_guest::wit::{Audience, Effect, Moment, Pair, ProviderError, ReplyStyle};

const LAST: &str = "`baton take --last --in HOST`";

/// The session `a` of Claude Code's is in the middle of a turn.
fn at_work() -> World {
    let mut world = World::new();
    world.host.situation.host.name = "claude-code".into();
    world.say("a", "Never touch the lock file.");
    world.session("a").user("Paint the fence.");
    world.record("a", true);
    world
}

fn offer_after(world: &mut World, status: Option<u16>, message: &str) -> Option<String> {
    world.host_of("a").mark(Moment::Refused(ProviderError { status, message: message.into() }));
    let offer = world.host.effects.iter().find_map(|effect| match effect {
        Effect::Notify(notice) if notice.text.contains("baton take") => Some(notice.text.clone()),
        _ => None,
    });
    world.record("a", false);
    offer
}

fn offer(world: &mut World) -> Option<String> {
    offer_after(world, Some(429), "Usage limit reached")
}

#[test]
fn each_providers_usage_limit_brings_an_offer_of_one_line() {
    for (status, message) in [
        (None, "You've hit your session limit · resets 3pm (UTC)"),
        (None, "Claude AI usage limit reached|1760000000"),
        (None, "5-hour limit reached ∙ resets 2am"),
        (None, "You're out of usage credits. Run /usage-credits to keep going."),
        (None, "Credit balance is too low"),
        (None, "API Error: Request rejected (429) · Try later"),
        (None, "API Error: 400 You have reached your specified API usage limits."),
        (None, r#"429 {"type":"error","error":{"type":"rate_limit_error","message":"Error"}}"#),
        (None, "You have hit your ChatGPT usage limit (plus plan). Try again in ~90 min."),
        (None, "You exceeded your current quota, please check your plan and billing details."),
        (None, r#"{"error":{"code":429,"status":"RESOURCE_EXHAUSTED"}}"#),
        (None, "You have exhausted your capacity on this model."),
        (None, "You have exceeded your premium request allowance."),
        (None, "402 This request requires more credits, or fewer max_tokens."),
        (Some(403), "Key limit exceeded (total limit)"),
        (Some(400), "ThrottlingException: Too many tokens per day, please wait before trying again."),
        (Some(429), ""),
        (Some(402), "billing"),
    ] {
        let offer = offer_after(&mut at_work(), status, message).unwrap_or_default();
        assert!(offer.contains(LAST) && !offer.contains('\n'), "{message}: {offer}");
    }
}

#[test]
fn other_refusals_bring_none() {
    for (status, message) in [
        (Some(400), "prompt is too long: 210000 tokens > 200000 maximum"),
        (None, "API Error: 529 Overloaded"),
        (Some(429), "The service may be temporarily overloaded"),
        (None, "API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited"),
        (None, "503 The quota service is unavailable"),
        (None, "Invalid API key · Fix external API key"),
        (Some(401), "No such key: see your billing page"),
        (None, "Connection error."),
        (None, ""),
    ] {
        assert_eq!(offer_after(&mut at_work(), status, message), None, "{message}");
    }
}

#[test]
fn offered_command_carries_the_turn_on() {
    let mut world = at_work();
    assert!(offer(&mut world).is_some());
    world.run("b", "take --last");
    let brief = world.session("b").text();
    assert!(
        ["Never touch the lock file.", "Paint the fence.", "**Carry on**"]
            .iter()
            .all(|part| brief.contains(part))
    );
}

#[test]
fn offer_comes_once_for_a_limit_also_after_a_restart_and_again_for_the_next() {
    let mut world = at_work();
    assert!(offer(&mut world).is_some());
    assert_eq!(offer(&mut world), None);
    world.host.restart();
    world.session("a").user("Try again.");
    assert_eq!(offer(&mut world), None);
    world.say("a", "Go on.");
    world.session("a").user("Paint the gate.");
    assert!(offer(&mut world).is_some());
}

#[test]
fn offer_names_the_session_where_another_ran_beside_it() {
    let mut world = at_work();
    world.say("b", "Mow the lawn.");
    assert!(offer(&mut world).unwrap().contains("`baton take --from a --in HOST`"));
}

#[test]
fn offer_names_the_other_host_in_which_baton_ran_last() {
    let mut world = World::new();
    world.host.situation.host.name = "codex".into();
    world.tell("a", "Paint the fence.");
    assert!(
        offer(&mut world).unwrap().contains("--in HOST` in this folder, with that agent's command for HOST.")
    );
    for host in ["hermes", "oh-my-pi", "codex"] {
        world.host.situation.host.name = host.into();
        world.given_with_a_prompt(host);
    }
    world.tell("a", "Paint the gate.");
    assert!(offer(&mut world).unwrap().contains("--in omp`"));
}

#[test]
fn with_recording_off_the_offer_parks_the_work_first() {
    let mut world = at_work();
    world.run("a", "remember off");
    let offer = offer(&mut world).unwrap();
    assert!(offer.contains("`/baton write`") && offer.contains("`baton take --in HOST`"), "{offer}");
    world.run("a", "write");
    world.run("b", "take");
    assert!(
        ["Paint the fence.", "**Carry on**"].iter().all(|part| world.sessions["b"].text().contains(part))
    );
}

#[test]
fn no_offer_is_made_that_nobody_could_take_up() {
    let cases: [fn(&mut World); 6] = [
        |world| drop(world.run("a", "off")),
        |world| drop(world.run("a", "prune a")),
        |world| world.host.situation.audience = Audience::Gateway,
        |world| world.host.situation.audience = Audience::Subagent,
        |world| {
            world.host.situation.environment.push(Pair { name: "BATON_SCOPE".into(), value: "shop".into() })
        },
        |world| {
            world.run("a", "remember off");
            world.host.situation.audience = Audience::Script;
        },
    ];
    for (number, arrange) in cases.iter().enumerate() {
        let mut world = at_work();
        arrange(&mut world);
        assert_eq!(offer(&mut world), None, "case {number}");
    }
}

#[test]
fn inside_a_host_the_option_names_the_shell_command() {
    for (remember, typed, advised) in [
        ("on", "", "`baton take --from a --in claude` to continue this session"),
        ("off", "", "`baton take --in claude`, once `/baton write`"),
        ("on", "--last", "`baton take --last --in claude`"),
        ("on", "--from 4f2a9c1", "`baton take --from 4f2a9c1 --in claude`"),
        ("on", "--file my work.baton", "`baton take --file \"my work.baton\" --in claude`"),
    ] {
        let mut world = at_work();
        world.run("a", &format!("remember {remember}"));
        let answer = world.host_of("a").command(&format!("take {typed} --in claude-code"), ReplyStyle::Text);
        assert!(answer.failed && answer.text.contains(advised), "{}", answer.text);
    }
}
