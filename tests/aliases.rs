//! Runs of programs contradict no answer of `ssa-aa`.

mod common;

use assert_cmd::assert::Assert;
use common::{project_path, python};
use predicates::str::is_match;

fn checker(arguments: &[&str]) -> Assert {
    python().args(["-m", "harness.aliases"]).args(arguments).assert()
}

/// An analysis that never answers, or a run that records nothing, would pass too easily.
fn assert_sound(run: Assert) {
    let mut run = run.success();
    for count in ["the analysis parts", "accesses that met", "writes by calls"] {
        run = run.stdout(is_match(format!("{count}: [1-9]")).unwrap());
    }
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn lua_contradicts_no_answer() {
    let script = project_path("scripts/harness/aliases/short.lua");
    assert_sound(checker(&["program", "lua", "--script", script.to_str().unwrap()]));
}

#[test]
fn csmith_programs_contradict_no_answer() {
    assert_sound(checker(&["csmith", "--count", "4"]));
}

#[test]
fn wrong_answers_are_caught() {
    checker(&["csmith", "--count", "3", "--plant"])
        .code(1)
        .stdout(is_match("wrong no-alias answers: [1-9]").unwrap())
        .stdout(is_match("wrong mod/ref answers: [1-9]").unwrap());
}

#[test]
fn lua_keeps_its_output_when_passes_trust_the_answers() {
    checker(&["trust", "lua"]).success();
}
