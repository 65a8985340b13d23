//! Seeded tables for each trade. A larger size has more departments, villages or leagues, and not larger ones,
//! so that the answers grow as the tables do.

use std::collections::HashSet;
use std::ops::Range;

use belfrog::Number;
use fastrand::Rng;

use crate::inputs::seeded;

pub struct Table {
    pub predicate: &'static str,
    /// The header, with commas between its cells, as in each row.
    pub columns: &'static str,
    pub rows: Vec<String>,
}

#[derive(Default)]
pub struct Tables(pub Vec<Table>);

impl Tables {
    /// Adds a table with a row for each number, but for the repeats.
    fn add(
        &mut self,
        predicate: &'static str,
        columns: &'static str,
        numbers: impl Iterator<Item = u32>,
        row: impl FnMut(u32) -> String,
    ) {
        let mut seen = HashSet::new();
        let rows = numbers.map(row).filter(|row| seen.insert(row.clone())).collect();
        self.0.push(Table { predicate, columns, rows });
    }
}

fn hundredths(random: &mut Rng, range: Range<i128>) -> Number {
    Number::scaled(random.i128(range), -2)
}

/// Any number from the same block as this one.
fn near(random: &mut Rng, number: u32, block: u32) -> u32 {
    number / block * block + random.u32(..block)
}

/// `n` employees, with five under each manager, over four weeks.
pub fn payroll(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Employee", "employee,department,rate", 0..n, |i| {
        format!("employee{i},department{},{}", i / 25, hundredths(random, 1100..6000))
    });
    tables.add("ReportsTo", "employee,manager", 1..n, |i| format!("employee{i},employee{}", (i - 1) / 5));
    tables.add("Timesheet", "employee,week,hours", 0..4 * n, |i| {
        format!("employee{},{},{}", i / 4, 1 + i % 4, f64::from(random.u32(80..200)) / 4.0)
    });
    tables.add("Deduction", "employee,kind,amount", 0..n, |i| {
        format!("employee{},scheme{},{}", random.u32(..n), i % 7, hundredths(random, 500..20_000))
    });
    tables.add("Exempt", "employee", (0..n).step_by(40), |i| format!("employee{i}"));
    tables
}

/// `n` towns on a grid 20 wide, with a depot for every 50, and `n` orders.
pub fn logistics(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Road", "from,to,km", 0..2 * (n - 20), |i| {
        let (town, step) = (i / 2, if i % 2 == 0 { 1 } else { 20 });
        format!("town{town},town{},{}", town + step, hundredths(random, 500..3500))
    });
    tables.add("Closed", "from,to", (0..n - 20).step_by(30), |i| format!("town{i},town{}", i + 1));
    tables.add("Depot", "depot,town", 0..n / 50, |i| format!("depot{i},town{}", near(random, 50 * i, 50)));
    tables.add("Customer", "customer,town", 0..n / 2, |i| format!("customer{i},town{}", random.u32(..n)));
    tables.add("Order", "order,customer,kg", 0..n, |i| {
        format!("order{i},customer{},{}", random.u32(..n / 2), hundredths(random, 10..5000))
    });
    tables
}

/// `n` people, in villages of five generations of 20. Each even number is married to the next.
pub fn genealogy(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Person", "person,sex,born", 0..n, |i| {
        let sex = if i % 2 == 0 { "female" } else { "male" };
        format!("person{i},{sex},{}", 1850 + i % 100 / 20 * 28 + random.u32(..12))
    });
    tables.add("Married", "wife,husband", (0..n).step_by(2), |i| format!("person{i},person{}", i + 1));
    let mothers: Vec<u32> = (0..n).map(|child| near(random, child.saturating_sub(20), 20) / 2 * 2).collect();
    tables.add("Parent", "parent,child", (0..2 * n).filter(|i| i / 2 % 100 >= 20), |i| {
        format!("person{},person{}", mothers[i as usize / 2] + i % 2, i / 2)
    });
    tables
}

/// `n` users in teams of 5 and divisions of 25, and `n` documents in folders that are nested likewise.
pub fn access(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("User", "user,clearance", 0..n, |i| format!("user{i},{}", random.u32(1..5)));
    tables.add("Document", "document,level", 0..n, |i| format!("document{i},{}", random.u32(1..5)));
    tables.add("MemberOf", "user,group", 0..n + n / 4, |i| {
        if i < n { format!("user{i},team{}", i / 5) } else { format!("user{},team{}", i - n, random.u32(..n / 5)) }
    });
    tables.add("Subgroup", "group,parent", 0..n / 5, |i| format!("team{i},division{}", i / 5));
    tables.add("StoredIn", "item,folder", 0..n + n / 5 + n / 25, |i| match i {
        _ if i < n => format!("document{i},folder{}", i / 5),
        _ if i < n + n / 5 => format!("folder{},drive{}", i - n, (i - n) / 5),
        _ => format!("drive{},root", i - n - n / 5),
    });
    tables.add("Grant", "group,role,folder,until", 0..n / 2, |i| {
        let (team, until) = (random.u32(..n / 5), 20_240_001 + 100 * random.u32(3..=12));
        let role = ["viewer", "editor", "owner", "auditor"][random.usize(..4)];
        if i % 20 == 0 {
            format!("division{},{role},drive{},{until}", team / 5, team / 5)
        } else {
            format!("team{team},{role},folder{},{until}", near(random, team, 5))
        }
    });
    tables.add("Deny", "group,folder", (0..n / 5).step_by(7), |i| format!("team{i},folder{}", near(random, i, 5)));
    tables.add("Suspended", "user", (0..n).step_by(45), |i| format!("user{i}"));
    tables
}

/// `n` assemblies of three components each, in families of 20 that are three deep, over `n` parts.
pub fn materials(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Assembly", "assembly,days", 0..n, |i| format!("assembly{i},{}", random.u32(1..6)));
    tables.add("Component", "assembly,component,quantity", 0..3 * n, |i| {
        let (assembly, family, slot) = (i / 3, i / 60 * 20, i % 3);
        let component = match assembly % 20 {
            0..5 => format!("assembly{}", family + 5 + 2 * slot + random.u32(..2)),
            5..11 => format!("assembly{}", family + 11 + 3 * slot + random.u32(..3)),
            _ => format!("part{}", 3 * random.u32(..n / 3) + slot),
        };
        format!("assembly{assembly},{component},{}", random.u32(1..5))
    });
    tables.add("Offer", "part,supplier,price,days", 0..2 * n, |i| {
        format!("part{},supplier{},{},{}", i / 2, i % 37, hundredths(random, 5..9000), random.u32(1..40))
    });
    tables.add("Barred", "supplier", 3..5, |i| format!("supplier{}", 5 * i));
    tables.add("Stock", "part,units", 0..n, |i| format!("part{i},{}", random.u32(..2000)));
    tables.add("Planned", "order,assembly,units", 0..n / 2, |i| {
        format!("order{i},assembly{},{}", random.u32(..n), random.u32(1..50))
    });
    tables
}

/// `n` hosts, in subnets of 10 and sites of 50.
pub fn network(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    let ports = [22, 80, 443, 445, 3389, 5432, 8080, 9200];
    tables.add("Host", "host,subnet", 0..n, |i| format!("host{i},subnet{}", i / 10));
    tables.add("Service", "host,port,software,version", 0..2 * n, |i| {
        let software = random.usize(..40);
        format!("host{},{},software{software},{}", i / 2, ports[software % 8], random.u32(1..60))
    });
    tables.add("Advisory", "advisory,software,first,fixed,score", 0..120, |i| {
        let first = random.u32(1..50);
        format!("CVE-{i},software{},{first},{},{}", i % 40, first + random.u32(1..12), hundredths(random, 300..1000))
    });
    tables.add("Mitigated", "host,advisory", 0..n, |i| format!("host{i},CVE-{}", random.u32(..120)));
    tables.add("Allow", "from,to,low,high", 0..n / 5, |i| {
        let from = if i % 10 == 0 { "internet".to_owned() } else { format!("subnet{}", near(random, i / 2, 5)) };
        let (low, high) = [(80, 443), (1, 1023), (1024, 65_535), (1, 65_535)][random.usize(..4)];
        format!("{from},subnet{},{low},{high}", i / 2)
    });
    tables.add("Cached", "host,account", (0..n).step_by(6), |i| format!("host{i},account{}", near(random, i / 10, 5)));
    tables.add("Admin", "account,host", (0..n).step_by(5), |i| format!("account{},host{i}", i / 10));
    tables
}

/// `n` shifts for two nurses each. A ward has 20 nurses, and 100 shifts at four a day.
pub fn rostering(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Shift", "shift,ward,day,start,end", 0..n, |i| {
        let day = i % 100 / 4;
        let start = f64::from(24 * day) + [6.0, 9.5, 14.0, 22.0][i as usize % 4];
        format!("shift{i},ward{},{day},{start},{}", i / 100, start + 8.5)
    });
    tables.add("Nurse", "nurse,ward,hours", 0..n / 5, |i| format!("nurse{i},ward{},{}", i / 20, random.u32(70..140)));
    tables.add("Assigned", "nurse,shift", 0..2 * n, |i| format!("nurse{},shift{}", near(random, i / 10, 20), i / 2));
    tables.add("Leave", "nurse,first,last", (0..n / 5).step_by(3), |i| {
        let first = random.u32(..20);
        format!("nurse{i},{first},{}", first + random.u32(..7))
    });
    tables
}

/// `n` accounts with six payments each in a day, mostly within circles of 50.
pub fn fraud(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Account", "account,country", 0..n, |i| format!("account{i},country{}", random.u32(..30)));
    tables.add("Payment", "payment,from,to,minute,amount", 0..6 * n, |i| {
        let from = random.u32(..n);
        let to = if i % 5 == 0 { random.u32(..n) } else { near(random, from, 50) };
        let most = if i % 20 == 0 { 900_000 } else { 20_000 };
        format!("payment{i},account{from},account{to},{},{}", random.u32(..1440), hundredths(random, 100..most))
    });
    tables.add("Device", "account,device", 0..n + n / 4, |i| {
        format!("account{},device{}", i % n, near(random, i % n, 20))
    });
    tables.add("Confirmed", "account", (0..n).step_by(100), |i| format!("account{i}"));
    tables.add("Trusted", "account", (7..n).step_by(25), |i| format!("account{i}"));
    tables
}

/// `n` packages of three releases. Each needs an earlier one of its family of 10, and one of the first family.
pub fn packages(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Release", "package,version,megabytes", 0..3 * n, |i| {
        format!("package{},{},{}", i / 3, 1 + i % 3, hundredths(random, 1..900))
    });
    tables.add("Requires", "package,version,dependency,low,high", (0..6 * n).filter(|i| i / 6 % 10 > 0), |i| {
        let (package, low) = (i / 6, random.u32(1..4));
        let family = if i % 2 == 0 { package / 10 * 10 } else { 0 };
        let dependency = family + random.u32(..package % 10);
        format!("package{package},{},package{dependency},{low},{}", 1 + i / 2 % 3, low + random.u32(1..4))
    });
    tables.add("Yanked", "package,version", (13..n).step_by(17), |i| format!("package{i},{}", random.u32(1..4)));
    tables.add("Licence", "package,licence", 0..n, |i| {
        format!("package{i},{}", ["mit", "mit", "apache", "bsd", "gpl"][random.usize(..5)])
    });
    tables.add("Advisory", "advisory,package,fixed", (4..n).step_by(21), |i| {
        format!("advisory{i},package{i},{}", random.u32(2..4))
    });
    tables
}

/// `n` teams in leagues of 10, in which each meets each of the others once.
pub fn sports(n: u32) -> Tables {
    let (mut tables, random) = (Tables::default(), &mut seeded());
    tables.add("Team", "team,league", 0..n, |i| format!("team{i},league{}", i / 10));
    tables.add("Match", "round,home,away,scored,conceded", 0..n / 10 * 45, |i| {
        // The last team stays put, and the other nine go round it.
        let (first, round, pitch) = (i / 45 * 10, i % 45 / 5, i % 5);
        let home = first + (round + pitch) % 9;
        let away = first + if pitch == 0 { 9 } else { (round + 9 - pitch) % 9 };
        format!("{},team{home},team{away},{},{}", round + 1, random.u32(..5), random.u32(..4))
    });
    tables.add("Penalty", "team,points", (0..n).step_by(23), |i| format!("team{i},{}", random.u32(1..7)));
    tables.add("Withdrawn", "team", (5..n).step_by(60), |i| format!("team{i}"));
    tables
}
