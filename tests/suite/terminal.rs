//! The program on a pseudo-terminal: editing, colour, Ctrl-C and the progress line.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

use crate::cli::{folder_with, program};

const ENDLESS: &str = "N(0). all(x,y)({N(x), Sum(x,1,y)} &=> N(y)). askcount N(?x)";
const MANY_ROUNDS: &str = "--max-rounds=1000000000";
/// What the editor writes when it is ready for keys.
const READY: &str = "\x1b[?2004h";

struct Terminal {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    unread: String,
}

impl Terminal {
    fn open(home: &TempDir, arguments: &[&str], no_color: &str) -> Self {
        let size = nix::pty::Winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = nix::pty::openpty(&size, None).unwrap();
        let side = || pty.slave.try_clone().unwrap();
        let mut command = program(arguments);
        command.current_dir(home).env_clear().env("HOME", home.path()).env("TERM", "xterm").env("NO_COLOR", no_color);
        let child = command.stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
        let (keyboard, (sender, output)) = (File::from(pty.master), channel());
        let mut screen = keyboard.try_clone().unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut bytes) {
                _ = sender.send(bytes[..count].to_vec());
            }
        });
        Self { child, keyboard, output, unread: String::new() }
    }

    /// What is written up to the next `text`.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        while !self.unread.contains(text) {
            let Ok(bytes) = self.output.recv_timeout(Duration::from_secs(120)) else {
                panic!("no {text:?} in {:?}", self.unread)
            };
            self.unread += &String::from_utf8_lossy(&bytes);
        }
        self.unread.drain(..self.unread.find(text).unwrap() + text.len()).collect()
    }

    /// Waits for the prompt, and types.
    #[track_caller]
    fn press(&mut self, keys: &str) -> &mut Self {
        self.until(READY);
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn tab_completes_and_history_outlives_the_session() {
    let home = folder_with(&[]);
    let mut terminal = Terminal::open(&home, &[], "1");
    terminal.press("Amphibian({frog,\r").press("newt}).\r").press("askc\tAmp\t?x)\r").until("\n2\r\n");
    terminal.press("\x04");
    assert!(terminal.child.wait().unwrap().success());
    let mut terminal = Terminal::open(&home, &[], "1");
    terminal.press("\x1b[A\x1b[A\r").press("askwh Amphibian(?x)\r").until("?x=newt");
}

#[test]
fn no_history_is_kept_without_files() {
    let home = folder_with(&[]);
    let mut terminal = Terminal::open(&home, &["--no-files"], "1");
    terminal.press("askcount Between(1,7,?x)\r").until("\n7\r\n");
    terminal.press("\x04");
    assert!(terminal.child.wait().unwrap().success());
    assert_eq!(std::fs::read_dir(&home).unwrap().count(), 0);
}

#[test]
fn ctrl_c_stops_a_question_and_keeps_the_knowledge_base() {
    let home = folder_with(&[]);
    let mut terminal = Terminal::open(&home, &[MANY_ROUNDS], "1");
    terminal.press("Dropped(\r").press("\x03").press(&format!("{ENDLESS}\r")).until(" rows made");
    kill(Pid::from_raw(terminal.child.id().try_into().unwrap()), Signal::SIGINT).unwrap();
    assert!(terminal.until("stopped").contains("\r\x1b[2K"));
    terminal.press("askcount N(3)\r").until("\n1\r\n");
}

#[test]
fn long_answers_come_a_page_at_a_time() {
    let mut terminal = Terminal::open(&folder_with(&[]), &[], "1");
    let page = terminal.press("askwh Between(1,1030,?x)\r").until("and 1,010 more answers");
    assert_eq!(page.matches("?x=").count(), 20);
    assert!(terminal.press("more\r").until("and 990 more answers").contains("?x=21\r"));
    assert_eq!(terminal.press("more all\r").until("?x=1030").matches("?x=").count(), 990);
}

#[test]
fn colour_gives_way_to_no_color() {
    for (no_color, has_colour) in [("", true), ("1", false)] {
        let arguments = ["run", "-e", "~A(1). A(1)? B(1)?"];
        let shown = Terminal::open(&folder_with(&[]), &arguments, no_color).until("has this name");
        let (answers, warning) = shown.split_once("warning").unwrap();
        assert_eq!([answers, warning].map(|part| part.contains("\x1b[0m")), [has_colour; 2], "{shown:?}");
    }
}

#[test]
fn a_run_shows_its_progress() {
    Terminal::open(&folder_with(&[]), &["run", MANY_ROUNDS, "-e", ENDLESS], "1").until("working for ");
}

#[test]
fn the_user_picks_the_culprit_of_a_contradiction() {
    let mut terminal = Terminal::open(&folder_with(&[]), &[], "1");
    terminal.press("all(x)(Bat(x) => Flies(x)). Bat({vlad, nos}).\r").press("~Flies(vlad).\r");
    let menu = terminal.until("  ~Flies(vlad)\r");
    let number = menu.lines().find_map(|line| line.trim().strip_suffix("  Bat(vlad)")).unwrap();
    terminal.press("9\r").until("not one of");
    terminal.press(&format!("{number}\r")).until("removed Bat(vlad)");
    terminal.press("askcount Flies(?x)\r").until("\n1\r\n");

    terminal.press("~Flies(nos).\r").until("both Flies(nos) and ~Flies(nos)");
    let answers = terminal.press("\r").press("Flies(nos)?\r").until("!: ~Flies(nos)");
    assert!(answers.contains("!: Flies(nos)"));
    terminal.press("askcount Bat(?x)\r").until("\n1\r\n");
}

#[test]
fn a_pasted_block_may_hold_requests() {
    let mut terminal = Terminal::open(&folder_with(&[]), &[], "1");
    let block = "A({1,\rmore\r}).\rhelp askcount ; why\raskcount A(?x)\rhelp";
    assert!(terminal.press(&format!("\x1b[200~{block}\x1b[201~\r")).until("\n2\r\n").contains("askcount FORMULA"));
    terminal.until("a fact");
}
