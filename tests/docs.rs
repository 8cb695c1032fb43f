//! Every command in README.md and docs/ runs as written, and prints what its page shows.
//!
//! Each page gets a scratch copy of the checkout and one shell, so a command may rely on those above
//! it and on no other page.
//!
//! | In a page | Means |
//! | --- | --- |
//! | A block of `sh` | Commands, which must succeed |
//! | A block of `console` | Commands after `$ `, each with all that it prints |
//! | A block tagged `output`, as in `llvm output` | Lines that the last `sh` block printed, in order |
//! | The comment `# must fail` | The command exits with status 1 |

mod common;

use std::num::NonZero;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fs, thread};

use common::{command, llvm_path, plugin, project_path, stdout};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use tempfile::{TempDir, tempdir};

/// Whole commands that are not run, and why.
const NOT_RUN: &[(&str, &str)] = &[
    ("scripts/test", "it runs this test"),
    (
        "cargo build --release --no-default-features --features llvm19",
        "it builds the plugin again, as scripts/lit does for LLVM 19",
    ),
    (
        "LIT_FILTER=forward-phis cargo test --profile checked --test lit",
        "it tests a pass that the reader adds",
    ),
    (
        "cargo run --manifest-path examples/jit/Cargo.toml",
        "it builds the library again; the hunt runs it, from tests/api.rs",
    ),
];

/// How a long command is shrunk: what marks it, the words that are swapped for smaller inputs, and
/// further arguments, since the last of an option counts.
type Shrinking = (&'static str, &'static [(&'static str, &'static str)], &'static str);

/// The first that matches applies. What must fail is left whole, so that it still meets its failure.
const SHRINKINGS: &[Shrinking] = &[
    ("scripts/fuzz", &[], "--count 1"),
    ("scripts/bench chart", &[], "--runs 1 --only lua"),
    ("scripts/bench", &[], "--runs 1 --only huge-block 'iir3.c O3'"),
    ("python3 -m harness.aliases csmith", &[], "--count 1"),
    ("python3 -m harness", &[(" sqlite", " checked"), (" zstd", " checked")], ""),
    ("scripts/hunt csmith", &[], "--count 1"),
    ("scripts/hunt scale", &[], "--shape-size 100"),
    // Its cheapest part stands in for all of them.
    ("scripts/hunt", &[], "stress --count 1"),
];

/// The scripts build the plugin with these arguments, and the scratch copy has it already.
const CARGO: &str = concat!(
    "#!/bin/sh\ncase \"$*\" in 'build --release' | 'build --profile='*) exit ;; esac\nexec '",
    env!("CARGO"),
    "' \"$@\"\n"
);

const PAGE_TIMEOUT: Duration = Duration::from_secs(600);

struct Step {
    /// Without its comment.
    command: String,
    must_fail: bool,
    /// All that it prints, if the page shows that.
    transcript: Option<String>,
}

#[derive(Default)]
struct Block {
    steps: Vec<Step>,
    /// Parts of what the steps print.
    excerpts: Vec<String>,
}

struct Page {
    name: String,
    blocks: Vec<Block>,
}

impl Step {
    fn new(text: &str) -> Self {
        let (command, comment) = text.trim().rsplit_once(" # ").unwrap_or((text, ""));
        Self {
            command: command.trim().to_owned(),
            must_fail: comment == "must fail",
            transcript: None,
        }
    }

    fn can_run(&self) -> bool {
        // Each release of Rust brings its own LLVM.
        let rustc_fits = || stdout(command("rustc").arg("-vV").assert()).contains("version: 22.");
        NOT_RUN.iter().all(|&(command, _)| command != self.command)
            && (!["-Zllvm-plugins", "cargo ssa"].iter().any(|it| self.command.contains(it))
                || rustc_fits())
    }

    fn shrunk(&self) -> String {
        let command = self.command.clone();
        match SHRINKINGS.iter().find(|(mark, ..)| command.contains(mark)) {
            Some((_, swaps, arguments)) if !self.must_fail => {
                let swapped = swaps.iter().fold(command, |it, (from, to)| it.replace(from, to));
                format!("{swapped} {arguments}")
            }
            _ => command,
        }
    }

    fn judge(&self, status: &str, printed: &str) -> Result<(), String> {
        let complaint = match &self.transcript {
            _ if status.is_empty() => "did not end".to_owned(),
            _ if status != if self.must_fail { "1" } else { "0" } => format!("has status {status}"),
            Some(shown) if shown != printed => format!("is shown to print\n{shown}but printed"),
            _ => return Ok(()),
        };
        Err(format!("`{}` {complaint}:\n{printed}", self.shrunk()))
    }
}

/// Whether the shell would run this, rather than ask for another line.
fn is_complete(text: &str) -> bool {
    let parsed = command("bash").args(["-n", "-c", text]).output().unwrap();
    !text.ends_with("\\\n") && parsed.status.success() && parsed.stderr.is_empty()
}

/// The commands of a block. If they have a prompt, the other lines are what they print.
fn steps(code: &str, prompt: Option<&str>) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut lines = code.split_inclusive('\n');
    while let Some(line) = lines.next() {
        let Some(start) = line.strip_prefix(prompt.unwrap_or("")) else {
            let step = steps.last_mut().expect("a console block starts with a command");
            step.transcript.get_or_insert_default().push_str(line);
            continue;
        };
        if start.trim().is_empty() || start.starts_with('#') {
            continue;
        }
        let mut text = start.to_owned();
        while !is_complete(&text) {
            text += lines.next().unwrap_or_else(|| panic!("bash cannot parse: {text}"));
        }
        steps.push(Step { transcript: prompt.map(|_| String::new()), ..Step::new(&text) });
    }
    steps
}

/// The first line of `excerpt` that `printed` lacks in its place. Comments on IR do not count.
fn missing_line<'a>(excerpt: &'a str, printed: &str) -> Option<&'a str> {
    let mut printed = printed.lines().map(|line| line.split("  ; ").next().unwrap().trim_end());
    excerpt.lines().find(|&shown| !printed.any(|line| line == shown))
}

impl Page {
    fn parse(name: &str, markdown: &str) -> Self {
        let mut blocks: Vec<Block> = Vec::new();
        let mut events = Parser::new(markdown);
        while let Some(event) = events.next() {
            let Event::Start(Tag::CodeBlock(kind)) = event else { continue };
            let mut code = String::new();
            while let Some(Event::Text(text)) = events.next() {
                code += &text;
            }
            let info = match &kind {
                CodeBlockKind::Fenced(info) => info,
                CodeBlockKind::Indented => "",
            };
            let prompt = match info.split_whitespace().collect::<Vec<_>>()[..] {
                [] => panic!("{name} has a block without a language, which could hide commands"),
                ["sh" | "bash" | "shell", ..] => None,
                ["console", ..] => Some("$ "),
                [_, "output"] => {
                    blocks.last_mut().expect("output follows a command").excerpts.push(code);
                    continue;
                }
                _ => continue,
            };
            blocks.push(Block { steps: steps(&code, prompt), ..Block::default() });
        }
        Self { name: name.to_owned(), blocks }
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.blocks.iter().flat_map(|block| &block.steps)
    }

    /// Runs the page, and says what went wrong.
    fn failures(&self) -> Vec<String> {
        let scratch = Scratch::new();
        let mut results = scratch.run(self.steps().filter(|step| step.can_run())).into_iter();
        let mut failures = Vec::new();
        for block in &self.blocks {
            let mut all_printed = String::new();
            for step in block.steps.iter().filter(|step| step.can_run()) {
                let (status, printed) = results.next().unwrap();
                failures.extend(step.judge(&status, &printed).err());
                all_printed += &printed;
            }
            for line in block.excerpts.iter().filter_map(|it| missing_line(it, &all_printed)) {
                failures
                    .push(format!("`{line}` is shown, but not in its place in:\n{all_printed}"));
            }
        }
        failures.iter().map(|failure| format!("{}: {failure}", self.name)).collect()
    }
}

/// A home directory with a checkout in it, in which the plugin is built.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(tempdir().unwrap());
        for folder in ["libssa/target/release", "libssa/target/checked", "bin", "log"] {
            fs::create_dir_all(scratch.path(folder)).unwrap();
        }
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let is_source = |path: &PathBuf| {
            let is_hidden = path.file_name().unwrap().as_encoded_bytes().starts_with(b".");
            !is_hidden && !path.ends_with("target") && !target.starts_with(path)
        };
        let sources = entries("").into_iter().filter(is_source);
        command("cp").arg("-r").args(sources).arg(scratch.path("libssa")).assert().success();

        for profile in ["release", "checked"] {
            symlink(plugin(), scratch.path(&format!("libssa/target/{profile}/libssa.so"))).unwrap();
        }
        fs::create_dir_all(target.join("harness")).unwrap();
        symlink(target.join("harness"), scratch.path("libssa/target/harness")).unwrap();
        fs::write(scratch.path("bin/cargo"), CARGO).unwrap();
        fs::set_permissions(scratch.path("bin/cargo"), fs::Permissions::from_mode(0o755)).unwrap();
        scratch
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    /// The status of each step, and what it wrote to either stream.
    fn run<'a>(&self, steps: impl Iterator<Item = &'a Step>) -> Vec<(String, String)> {
        let logged = |(index, step): (usize, &Step)| {
            format!("{{\n{}\n}} &>~/log/{index}\nprintf $? >~/log/{index}.status\n", step.shrunk())
        };
        let script = Vec::from_iter(steps.enumerate().map(logged));

        let mut shell = command("bash");
        shell.args(["-o", "pipefail", "-c", &script.concat()]).current_dir(self.path("libssa"));
        for name in ["CARGO_TARGET_DIR", "SSA_PLUGIN", "PYTHONPATH", "MAKEFLAGS"] {
            shell.env_remove(name);
        }
        for (name, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            let default = || env::home_dir().unwrap().join(folder).into();
            shell.env(name, env::var_os(name).unwrap_or_else(default));
        }
        // The pages call LLVM's tools by Debian's names.
        for tool in ["opt", "clang", "llvm-config"] {
            symlink(llvm_path(tool), self.path(&format!("bin/{tool}-22"))).unwrap();
        }
        let path = format!("{}:{}", self.path("bin").display(), env::var("PATH").unwrap());
        shell.env("HOME", self.0.path()).env("PATH", path);
        shell.env("LLVM_CONFIG", llvm_path("llvm-config")).timeout(PAGE_TIMEOUT).output().unwrap();

        let read = |name: String| {
            let bytes = fs::read(self.path("log").join(name)).unwrap_or_default();
            String::from_utf8_lossy(&bytes).into_owned()
        };
        (0..script.len()).map(|it| (read(format!("{it}.status")), read(it.to_string()))).collect()
    }
}

fn entries(folder: &str) -> Vec<PathBuf> {
    fs::read_dir(project_path(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn pages() -> Vec<Page> {
    let mut paths = entries("docs");
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.push(project_path("README.md"));
    let parse = |path: &PathBuf| {
        let name = path.strip_prefix(project_path("")).unwrap().to_string_lossy();
        Page::parse(&name, &fs::read_to_string(path).unwrap())
    };
    paths.iter().map(parse).collect()
}

#[test]
fn every_command_runs_and_prints_what_is_shown() {
    let (pages, failures) = (Mutex::new(pages()), Mutex::new(Vec::new()));
    let next_page = || pages.lock().unwrap().pop();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some(page) = next_page() {
                    let found = page.failures();
                    failures.lock().unwrap().extend(found);
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn what_is_not_run_is_still_in_the_docs() {
    let pages = pages();
    for (command, reason) in NOT_RUN {
        let is_shown = pages.iter().flat_map(Page::steps).any(|step| step.command == *command);
        assert!(is_shown, "no page has `{command}`, which is not run because {reason}");
    }
}

#[test]
fn a_wrong_page_fails() {
    let failures = |markdown: &str| Page::parse("page", markdown).failures();
    let right = "```sh\nexport A=1\nfor b in 2 3; do\n  echo $A \\\n $b\ndone\nfalse # must fail\n```\n\
                 ```text output\n1 3\n```\n```console\n$ echo $A >&2\n1\n```\n";
    assert_eq!(failures(right), [""; 0]);

    for (wrong, complaint) in [
        ("```sh\nscripts/opt -passes=ssa-typo examples/gcd.ll\ntrue\n```", "ssa-typo"),
        ("- In a list:\n  ```sh\n  cat main.c | cat\n  ```", "has status 1"),
        ("```sh\nno-such-command # must fail\n```", "has status 127"),
        ("```sh\nexit\n```", "did not end"),
        ("```console\n$ echo 1\n2\n```", "is shown to print"),
        ("```sh\nseq 2\n```\n```text output\n2\n1\n```", "`1` is shown"),
    ] {
        let found = failures(wrong);
        assert!(found.len() == 1 && found[0].contains(complaint), "{wrong}\n{found:?}");
    }
}
