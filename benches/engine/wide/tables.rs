//! Jobs on tables that a database would do, beside plain Rust that is written for each.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use belfrog::{FileAccess, KnowledgeBase, Number};
use criterion::Criterion;
use hashbrown::HashMap;
use tempfile::TempDir;

use super::beside;
use crate::harness::{loaded, scaled, told};
use crate::inputs::{Pair, Triple, seeded};

const EXPORT: &str = "all(i,c,p,t)({Line(i,c,_,p), Lives(c,t)} &=> Shipped(i,t,p)).";

const TOTALS: &str = "
    all(i,c,q,p,a)({Line(i,c,q,p), Product(q,p,a)} &=> Amount(i,c,a)).
    all(c,t)({Lives(c,_), sum(a)(Amount(_,c,a) : t)} &=> Spent(c,t)).
    all(c,t)({Spent(c,t), Greater(t,150000)} &=> Big(c)).";

const OVERLAP: &str = "
    all(i,a,b,j,c,d)({Booking(i,a,b), Booking(j,c,d), Less(a,d), Less(c,b), Different(i,j)} &=> Clash(i,j)).";

const RANK: &str = "
    all(i,s,n)({Score(i,s), count(j,t)({Score(j,t), Greater(t,s)} : n)} &=> Ahead(i,n)).
    all(i,n)({Ahead(i,n), Less(n,1000)} &=> Top(i)).";

/// A folder with a file of order lines, and a file of the cities in which their customers live.
fn sales(lines: u32) -> TempDir {
    let (mut random, customers) = (seeded(), lines / 50);
    let line = |id| {
        let price = Number::scaled(random.i128(1..100_000), -2);
        format!("{id}\tc{}\t{}\t{price}\n", random.u32(..customers), random.u32(1..10))
    };
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("lines.facts"), (0..lines).map(line).collect::<String>()).unwrap();
    let home = |customer| format!("c{customer}\tcity{}\n", random.u32(..200));
    fs::write(folder.path().join("homes.facts"), (0..customers).map(home).collect::<String>()).unwrap();
    folder
}

fn with_sales(rules: &str, folder: &Path) -> KnowledgeBase {
    let mut kb = told(rules);
    kb.load_facts("Line", folder.join("lines.facts")).unwrap();
    kb.load_facts("Lives", folder.join("homes.facts")).unwrap();
    kb
}

fn rows<const N: usize>(text: &str) -> impl Iterator<Item = [&str; N]> {
    text.lines().map(|line| {
        let mut cells = line.split('\t');
        std::array::from_fn(|_| cells.next().unwrap())
    })
}

/// Joins two files, and writes a third. Both sides read theirs back, to have it checked.
pub fn export(criterion: &mut Criterion) {
    let belfrog = |folder: &TempDir| {
        let (mut kb, output) = (with_sales(EXPORT, folder.path()), folder.path().join("shipped.csv"));
        kb.set_file_access(FileAccess::All);
        kb.tell(&format!("ask Shipped(?order,?city,?price) into {output:?}")).unwrap();
        fs::read_to_string(output).unwrap()
    };
    let by_hand = |folder: &TempDir| {
        let homes = fs::read_to_string(folder.path().join("homes.facts")).unwrap();
        let cities: HashMap<&str, &str> = rows(&homes).map(|[customer, city]| (customer, city)).collect();
        let mut text = "order,city,price\n".to_owned();
        for [order, customer, _, price] in rows(&fs::read_to_string(folder.path().join("lines.facts")).unwrap()) {
            writeln!(text, "{order},{},{price}", cities[customer]).unwrap();
        }
        let output = folder.path().join("shipped-by-hand.csv");
        fs::write(&output, text).unwrap();
        fs::read_to_string(output).unwrap()
    };
    beside(criterion, "export", || sales(scaled(500_000)), &belfrog, ("rust", &by_hand));
}

/// How many customers spent a great deal, with prices in decimals.
pub fn totals(criterion: &mut Criterion) {
    let belfrog = |folder: &TempDir| with_sales(TOTALS, folder.path()).count("Big(?c)").unwrap();
    let by_hand = |folder: &TempDir| {
        let lines = fs::read_to_string(folder.path().join("lines.facts")).unwrap();
        let mut cents_spent: HashMap<&str, u64> = HashMap::new();
        for [_, customer, quantity, price] in rows(&lines) {
            let cents = (price.parse::<f64>().unwrap() * 100.0).round() as u64;
            *cents_spent.entry(customer).or_default() += quantity.parse::<u64>().unwrap() * cents;
        }
        cents_spent.values().filter(|&&cents| cents > 15_000_000).count()
    };
    beside(criterion, "totals", || sales(scaled(500_000)), &belfrog, ("rust", &by_hand));
}

/// The bookings that overlap. One in 10,000 may be a hundred times as long as the others.
pub fn overlap(criterion: &mut Criterion) {
    let generate = || {
        let (mut random, count) = (seeded(), scaled(100_000));
        let booking = |id| {
            let (start, longest) = (random.u32(..20 * count), if id % 10_000 == 0 { 5000 } else { 50 });
            (id, start, start + random.u32(1..=longest))
        };
        (0..count).map(booking).collect()
    };
    let belfrog = |bookings: &Vec<Triple>| {
        let mut kb = told(OVERLAP);
        kb.add_facts("Booking", bookings.iter().copied()).unwrap();
        kb.count("Clash(?i,?j)").unwrap()
    };
    let by_hand = |bookings: &Vec<Triple>| {
        let mut by_start = bookings.clone();
        by_start.sort_unstable_by_key(|&(_, start, _)| start);
        let mut clashes = Vec::new();
        for (at, &(id, _, end)) in by_start.iter().enumerate() {
            for &(other, _, _) in by_start[at + 1..].iter().take_while(|&&(_, start, _)| start < end) {
                clashes.extend([(id, other), (other, id)]);
            }
        }
        clashes.len()
    };
    beside(criterion, "overlap", generate, &belfrog, ("rust", &by_hand));
}

/// The entrants that fewer than 1,000 others are ahead of.
pub fn rank(criterion: &mut Criterion) {
    let generate = || {
        let mut random = seeded();
        [(0..scaled(200_000)).map(|entrant| (entrant, random.u32(..100_000_000))).collect()]
    };
    let belfrog = |scores: &[Vec<Pair>; 1]| {
        let top = loaded(RANK, &["Score"], scores).ask("Top(?i)").unwrap();
        top.iter().map(|answer| answer.get("i").unwrap()).collect::<Vec<u32>>()
    };
    let by_hand = |[scores]: &[Vec<Pair>; 1]| {
        let mut ascending: Vec<u32> = scores.iter().map(|&(_, score)| score).collect();
        ascending.sort_unstable();
        let ahead_of = |score| ascending.len() - ascending.partition_point(|&other| other <= score);
        scores.iter().filter(|&&(_, score)| ahead_of(score) < 1000).map(|&(entrant, _)| entrant).collect()
    };
    beside(criterion, "rank", generate, &belfrog, ("rust", &by_hand));
}
