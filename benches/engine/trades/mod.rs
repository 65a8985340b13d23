//! Programs from ten trades, as their users would write them, by the command line and by the library.
//!
//! Both get the same job: load the tables, ask some hundreds of bound questions, and list an open one's answers.

mod data;
mod job;

use belfrog::{Engine, KnowledgeBase, Pass};
use criterion::Criterion;

use crate::harness::{Solver, answered, compare, is_timing, scaled};
use data::Tables;
use job::Job;

struct Trade {
    /// Also that of its rule file, in this folder.
    name: &'static str,
    /// The smaller of its two sizes.
    size: u32,
    generate: fn(u32) -> Tables,
    open: &'static str,
    bound: &'static str,
    /// The variable of `bound` that is given. Its values are its name with a number below the size, as `town12`.
    given: &'static str,
}

const TRADES: [Trade; 10] = [
    Trade {
        name: "payroll",
        size: 1000,
        generate: data::payroll,
        open: "Payslip(?employee, ?department, ?gross, ?tax, ?net)",
        bound: "TeamCost(?employee, ?cost)",
        given: "employee",
    },
    Trade {
        name: "logistics",
        size: 1000,
        generate: data::logistics,
        open: "Invoice(?customer, ?orders, ?total)",
        bound: "Quote(?order, ?depot, ?price)",
        given: "order",
    },
    Trade {
        name: "genealogy",
        size: 1000,
        generate: data::genealogy,
        open: "Line(?founder, ?generations, ?heirs, ?latest)",
        bound: "Kin(?person, ?relation, ?relative)",
        given: "person",
    },
    Trade {
        name: "access",
        size: 500,
        generate: data::access,
        open: "Finding(?subject, ?finding, ?count)",
        bound: "Can(?user, write, ?document)",
        given: "user",
    },
    Trade {
        name: "materials",
        size: 300,
        generate: data::materials,
        open: "Shortage(?part, ?units)",
        bound: "Estimate(?assembly, ?cost, ?days)",
        given: "assembly",
    },
    Trade {
        name: "network",
        size: 1000,
        generate: data::network,
        open: "Exposure(?host, ?hops, ?risk)",
        bound: "BlastRadius(?host, ?count)",
        given: "host",
    },
    Trade {
        name: "rostering",
        size: 1000,
        generate: data::rostering,
        open: "Breach(?nurse, ?rule, ?detail)",
        bound: "CanCover(?shift, ?nurse, ?spare)",
        given: "shift",
    },
    Trade {
        name: "fraud",
        size: 500,
        generate: data::fraud,
        open: "Alert(?account, ?country, ?score)",
        bound: "Score(?account, ?score)",
        given: "account",
    },
    Trade {
        name: "packages",
        size: 500,
        generate: data::packages,
        open: "Problem(?package, ?problem, ?cause)",
        bound: "InstallSize(?package, ?megabytes)",
        given: "package",
    },
    Trade {
        name: "sports",
        size: 300,
        generate: data::sports,
        open: "Standing(?league, ?place, ?team, ?points, ?difference)",
        bound: "Season(?team, ?place, ?unbeaten, ?goals)",
        given: "team",
    },
];

/// The plainest way that belfrog has to an answer.
fn reference() -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.set_engine(Engine::Datafrog).unwrap();
    for &pass in Pass::ALL {
        kb.disable_pass(pass).unwrap();
    }
    kb
}

pub fn all(criterion: &mut Criterion) {
    let by_library = |job: &Job| job.by_library(KnowledgeBase::new());
    let solvers: [Solver<'_, _, _>; 2] = [("command-line", &Job::by_command_line), ("library", &by_library)];
    for trade in &TRADES {
        // The generators need whole hundreds.
        let size = scaled(trade.size).max(1).next_multiple_of(100);
        let small = || answered(Job::new(trade, size), |job| job.by_library(reference()));
        compare(criterion, &format!("trades/{}/small", trade.name), small, &solvers);
        if is_timing() {
            let large = || answered(Job::new(trade, 100 * size), Job::by_command_line);
            compare(criterion, &format!("trades/{}/large", trade.name), large, &solvers);
        }
    }
}
