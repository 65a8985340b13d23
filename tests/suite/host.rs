//! A host that stands in for the disk, the clock and the memory gauge, and limits on one knowledge base's memory.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use belfrog::host::{Fill, MemoryUse, OutputPath};
use belfrog::limits::MemoryScope;
use belfrog::{Code, Engine, FileAccess, Host, KnowledgeBase};

const MIB: u64 = 1 << 20;

/// Its clock stands still unless a test moves it.
struct Fake {
    files: Mutex<HashMap<PathBuf, Vec<u8>>>,
    time: Mutex<Instant>,
    resident: AtomicU64,
}

impl Fake {
    fn put(&self, path: &str, text: &str) {
        self.files.lock().unwrap().insert(path.into(), text.into());
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.files.lock().unwrap()[Path::new(path)].clone()).unwrap()
    }
}

impl Host for Fake {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        let bytes = self.files.lock().unwrap().get(path).cloned().ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn write(&self, output: &OutputPath, fill: Fill<'_>) -> io::Result<()> {
        let mut bytes = Vec::new();
        fill(&mut bytes)?;
        self.files.lock().unwrap().insert(output.path().to_owned(), bytes);
        Ok(())
    }

    fn now(&self) -> Instant {
        *self.time.lock().unwrap()
    }

    fn memory(&self, _: Duration) -> MemoryUse {
        MemoryUse::new(self.resident.load(Ordering::Relaxed), None)
    }
}

fn hosted() -> (KnowledgeBase, Arc<Fake>) {
    let host = Arc::new(Fake { files: Mutex::default(), time: Mutex::new(Instant::now()), resident: 0.into() });
    let mut kb = KnowledgeBase::new();
    kb.set_host(host.clone());
    kb.set_file_access(FileAccess::All);
    (kb, host)
}

fn limit_memory(kb: &mut KnowledgeBase, bytes: u64, scope: MemoryScope) {
    let mut limits = kb.limits();
    limits.memory = Some(bytes);
    limits.memory_scope = scope;
    kb.set_limits(limits).unwrap();
}

/// Gives `Ticks(n)` for each n that is asked, and moves the clock by a minute each time.
fn add_ticks(kb: &mut KnowledgeBase, host: &Arc<Fake>) {
    let host = Arc::clone(host);
    let tick = move |_: i64| {
        *host.time.lock().unwrap() += Duration::from_secs(60);
        true
    };
    kb.register_fn("Ticks", tick).unwrap();
}

#[test]
fn every_statement_takes_its_files_from_the_host() {
    let (kb, host) = hosted();
    host.put(
        "nowhere/main.snlog",
        "load \"rules.snlog\"\nload-facts Eats \"eats.facts\"\nload-data days \"days.csv\"\n\
         load bayes\nload-network \"rain.bif\"\nask Hunts(?x) into \"hunters.csv\"\n",
    );
    host.put("nowhere/rules.snlog", "all(x,y)(Eats(x,y) => Hunts(x)).");
    host.put("nowhere/eats.facts", "heron\tfrog\nfrog\tfly\n");
    host.put("nowhere/days.csv", "rain,wet\n1,1\n1,0\n0,0\n");
    host.put(
        "nowhere/rain.bif",
        "network n {}\nvariable rain { type discrete [2] { yes, no }; }\nprobability (rain) { table 0.25, 0.75; }",
    );
    let mut fork = kb.fork();
    fork.load("nowhere/main.snlog").unwrap();
    fork.tell("expect Posterior(days,wet,rain,0.5)\nexpect Bel(rain(yes),0.25)").unwrap();
    assert_eq!(host.text("nowhere/hunters.csv"), "x\nfrog\nheron\n");
    assert!(!Path::new("nowhere").exists());
    assert!(fork.read_script("nowhere/rules.snlog").is_ok());
    assert_eq!(fork.load("rules/cancer.snlog").unwrap_err().code(), Code::UNREADABLE_FILE);
}

#[test]
fn the_hosts_files_are_kept_from_cycles_and_from_being_overwritten() {
    let (mut kb, host) = hosted();
    host.put("self.snlog", "load \"self.snlog\"");
    assert_eq!(kb.load("self.snlog").unwrap_err().code(), Code::LOAD_CYCLE);
    host.put("eats.facts", "heron\tfrog\n");
    let error = kb.tell("load-facts Eats \"eats.facts\"\nask Eats(?x,?x) into \"eats.facts\"").unwrap_err();
    assert_eq!(error.code(), Code::WOULD_OVERWRITE);
    assert_eq!(host.text("eats.facts"), "heron\tfrog\n");
}

#[test]
fn a_host_has_no_files_unless_it_says_so() {
    struct Bare;
    impl Host for Bare {}

    let (mut kb, _) = hosted();
    kb.set_host(Arc::new(Bare));
    assert_eq!(kb.load("rules/cancer.snlog").unwrap_err().code(), Code::UNREADABLE_FILE);
    assert_eq!(kb.tell("ask P(?x) into \"nowhere.csv\"").unwrap_err().code(), Code::UNWRITABLE_FILE);
}

#[test]
fn time_limits_deadlines_and_profiles_follow_the_hosts_clock() {
    let (mut kb, host) = hosted();
    add_ticks(&mut kb, &host);
    let mut limits = kb.limits();
    limits.time = Some(Duration::from_secs(3600));
    kb.set_limits(limits).unwrap();
    kb.start_profile();
    assert_eq!(kb.count("Between(1,10,?n) and Ticks(?n)").unwrap(), 10);
    let profile = kb.take_profile();
    let ticks = profile.procedures.iter().find(|procedure| procedure.name.starts_with("Ticks")).unwrap();
    assert_eq!(ticks.time, Duration::from_secs(600));
    assert_eq!(kb.count("Between(101,200,?n) and Ticks(?n)").unwrap_err().code(), Code::TIME_LIMIT);

    kb.set_deadline(Some(host.now() + Duration::from_secs(300)));
    assert_eq!(kb.count("Between(201,210,?n) and Ticks(?n)").unwrap_err().code(), Code::TIME_LIMIT);
}

#[test]
fn the_limit_on_memory_follows_the_hosts_gauge_though_its_clock_stands_still() {
    let (mut kb, host) = hosted();
    limit_memory(&mut kb, 100 * MIB, MemoryScope::Process);
    kb.tell("Count(0).  all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).").unwrap();
    host.resident.store(101 * MIB, Ordering::Relaxed);
    assert_eq!(kb.count("Count(?n)").unwrap_err().code(), Code::MEMORY_LIMIT);
    host.resident.store(MIB, Ordering::Relaxed);
    assert_eq!(kb.count("Count(3)").unwrap(), 1);
}

#[test]
fn the_rest_of_the_process_does_not_count_against_one_knowledge_base() {
    let ballast = std::hint::black_box(vec![1_u8; 64 << 20]);
    let mut large = KnowledgeBase::new();
    large.add_facts("Name", (0..200_000).map(|number| (format!("a rather long name, number {number}"),))).unwrap();
    let job = "Between(1,300,?a) and Between(1,300,?b)";

    let mut small = KnowledgeBase::new();
    limit_memory(&mut small, 4 * MIB, MemoryScope::KnowledgeBase);
    assert_eq!(small.count(job).unwrap(), 90_000);
    limit_memory(&mut large, 4 * MIB, MemoryScope::KnowledgeBase);
    assert_eq!(large.count(job).unwrap_err().code(), Code::MEMORY_LIMIT);
    assert_eq!(large.fork().count(job).unwrap_err().code(), Code::MEMORY_LIMIT);
    assert_eq!(small.fork().count(job).unwrap(), 90_000);
    drop(ballast);
}

#[test]
fn runaways_of_rows_and_of_terms_stop_and_free_their_room() {
    // Each ends far above the limit, so that a failure of this test does not fill the machine.
    for (rules, question) in [
        ("Count(0).  all(n,m)({Count(n), Less(n,2000000), Sum(n,1,m)} &=> Count(m)).", "Count(?n)"),
        ("all(a,b)({Between(1,3000,a), Between(1,3000,b)} &=> Pair(a,b)).", "Pair(?a,?b)"),
        (
            "Tree(leaf,0).  all(t,n,m)({Tree(t,n), Less(n,15), Sum(n,1,m)} &=> {Tree(l(t),m), Tree(r(t),m)}).",
            "Tree(?t,?n)",
        ),
        (
            "Word(a,0).  all(w,v,n,m)({Word(w,n), Less(n,2000), Sum(n,1,m), Concat(w,abcdefghijklm,v)} &=> Word(v,m)).",
            "Word(?w,?n)",
        ),
        ("all(n,m)({Between(1,5000,n), Sum(n,1e2000,m)} &=> Long(m)).", "Long(?m)"),
    ] {
        for engine in [Engine::Tuned, Engine::Datafrog] {
            let (mut kb, _) = hosted();
            kb.set_engine(engine).unwrap();
            limit_memory(&mut kb, MIB, MemoryScope::KnowledgeBase);
            kb.tell(rules).unwrap();
            let error = kb.count(question).expect_err(&format!("{question} on {engine:?}"));
            assert_eq!(error.code(), Code::MEMORY_LIMIT, "{error}");
            assert_eq!(kb.count("Between(1,20000,?n)").unwrap(), 20_000, "{question}");
        }
    }
}

#[test]
fn long_symbols_stop_a_join_before_its_end() {
    for engine in [Engine::Tuned, Engine::Datafrog] {
        let (mut kb, _) = hosted();
        kb.set_engine(engine).unwrap();
        limit_memory(&mut kb, 4 * MIB, MemoryScope::KnowledgeBase);
        let calls = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&calls);
        let long = move |number: i64| {
            counter.fetch_add(1, Ordering::Relaxed);
            format!("{number:x<1000}")
        };
        kb.register_fn("Long", long).unwrap();
        kb.add_facts("Seed", (0..60_000).map(|number| (number,))).unwrap();
        assert_eq!(kb.count("Seed(?n) and Long(?n,?text)").unwrap_err().code(), Code::MEMORY_LIMIT);
        assert!(calls.load(Ordering::Relaxed) < 30_000, "{calls:?} on {engine:?}");
    }
}

#[test]
fn loaded_data_and_other_contexts_count_until_they_are_cleared() {
    let ids: String = (0..50_000).map(|number| format!("patient number {number} of the study\n")).collect();
    let numbers: String = (0..200_000).map(|number| format!("{number}\t{number}\n")).collect();
    for statements in [
        "load-data ids \"ids.csv\" header",
        "load-facts Same \"numbers.facts\"\nset-context other\nset-default-context other",
    ] {
        let (mut kb, host) = hosted();
        host.put("ids.csv", &format!("id\n{ids}"));
        host.put("numbers.facts", &numbers);
        limit_memory(&mut kb, 1000 * MIB, MemoryScope::KnowledgeBase);
        kb.tell(statements).unwrap();
        limit_memory(&mut kb, MIB, MemoryScope::KnowledgeBase);
        assert_eq!(kb.count("Between(1,20000,?n)").unwrap_err().code(), Code::MEMORY_LIMIT, "{statements}");
        kb.clear().unwrap();
        assert_eq!(kb.count("Between(1,20000,?n)").unwrap(), 20_000, "{statements}");
    }
}
