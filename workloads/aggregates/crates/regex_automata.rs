//! Compiles some patterns for several engines, and searches a made-up text with each.

use crate_workloads::{picture, print_checksum};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::{Match, dfa, hybrid, meta};

const PATTERNS: [&str; 4] = [
    r"(?-u)\b([a-f]+)([0-9]{1,3})\b",
    r"(?i)cab|fade|[é-ü]d+",
    r"(?m)^([^ \n]+) .*?([0-4])$",
    r"([a-c]+)@([a-f0-9]+)\.[a-f]{2}",
];

fn spans(matches: impl Iterator<Item = Match>) -> Vec<(usize, usize)> {
    matches.map(|it| (it.start(), it.end())).collect()
}

fn main() {
    let letters = Vec::from_iter("abcdefabcdé01234  @.\n".chars());
    let mut state = 1usize;
    let text = String::from_iter(picture(200, 200, 1).into_iter().map(|byte| {
        state = (state * 1021 + usize::from(byte)) % 1_000_003;
        letters[state % letters.len()]
    }));
    for pattern in PATTERNS {
        let regex = meta::Regex::new(pattern).unwrap();
        let groups = regex.captures_iter(&text).map(|it| it.get_group(1).map(|span| span.range()));
        print_checksum(Vec::from_iter(groups));

        let found = spans(regex.find_iter(&text));
        let (lazy, pike) = (hybrid::regex::Regex::new(pattern), PikeVM::new(pattern));
        let (lazy, pike) = (lazy.unwrap(), pike.unwrap());
        assert!(spans(lazy.find_iter(&mut lazy.create_cache(), &text)) == found);
        assert!(spans(pike.find_iter(&mut pike.create_cache(), &text)) == found);
        assert!(spans(dfa::regex::Regex::new(pattern).unwrap().find_iter(&text)) == found);
        print_checksum(found);
    }
}
