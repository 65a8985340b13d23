//! The classic Datalog programs, on both engines, beside datafrog and Ascent.

use belfrog::Engine;
use criterion::Criterion;

use crate::harness::{Solver, answered, compare, loaded, scaled, told};
use crate::inputs::Pair;
use crate::{by_hand, in_ascent, inputs};

pub const CLOSURE: &str = "
    all(x,y)(Edge(x,y) => Path(x,y)).
    all(x,y,z)({Path(x,y), Edge(y,z)} &=> Path(x,z)).";

pub const CHAIN: &str = "Reach(0). all(x,y)({Reach(x), Edge(x,y)} &=> Reach(y)).";

const SAME_GENERATION: &str = "
    all(p,x,y)({Parent(p,x), Parent(p,y), Different(x,y)} &=> Same(x,y)).
    all(a,b,x,y)({Same(a,b), Parent(a,x), Parent(b,y)} &=> Same(x,y)).";

pub const ANDERSEN: &str = "
    all(y,x)(Address(y,x) => Points(y,x)).
    all(y,z,x)({Copy(y,z), Points(z,x)} &=> Points(y,x)).
    all(y,x,z,w)({Load(y,x), Points(x,z), Points(z,w)} &=> Points(y,w)).
    all(y,x,z,w)({Store(y,x), Points(y,z), Points(x,w)} &=> Points(z,w)).";

pub const TRIANGLE: &str = "all(a,b,c)({Edge(a,b), Edge(b,c), Edge(c,a)} &=> Triangle(a,b,c)).";

pub const HIERARCHY: &str = "
    all(x,y)(Edge(x,y) => Path(x,y)).
    all(x,y,z)({Path(x,y), Edge(y,z)} &=> Path(x,z)).
    all(w,x,y,v)({Sense(w,x), Path(x,y), Sense(v,y)} &=> IsA(w,v)).";

const DATA_FLOW: &str = "
    all(v,p)(Starts(v,p) => Live(v,p)).
    all(v,p,q)({Live(v,p), unproven(Kills(v,p)), Edge(p,q)} &=> Live(v,q)).";

pub fn all(criterion: &mut Criterion) {
    recursions_and_joins(criterion);
    loading(criterion);
}

/// Rules over relations of pairs, a question whose answers are counted, and the same in datafrog and Ascent.
struct Datalog<const N: usize> {
    name: &'static str,
    rules: &'static str,
    question: &'static str,
    predicates: [&'static str; N],
    generate: fn() -> [Vec<Pair>; N],
    by_hand: fn(&[Vec<Pair>; N]) -> usize,
    in_ascent: fn(&[Vec<Pair>; N]) -> usize,
}

impl<const N: usize> Datalog<N> {
    fn time(self, criterion: &mut Criterion) {
        let prepare = || answered((self.generate)(), self.by_hand);
        let count_on = |engine, relations: &[Vec<Pair>; N]| {
            let mut kb = loaded(self.rules, &self.predicates, relations);
            kb.set_engine(engine).unwrap();
            kb.count(self.question).unwrap()
        };
        let solvers: [Solver<'_, _, _>; 4] = [
            ("belfrog", &|relations| count_on(Engine::Tuned, relations)),
            ("belfrog-on-datafrog", &|relations| count_on(Engine::Datafrog, relations)),
            ("datafrog", &self.by_hand),
            ("ascent", &self.in_ascent),
        ];
        compare(criterion, &format!("datalog/{}", self.name), prepare, &solvers);
    }
}

fn recursions_and_joins(criterion: &mut Criterion) {
    let binary = [
        Datalog {
            name: "closure",
            rules: CLOSURE,
            question: "Path(?x,?y)",
            predicates: ["Edge"],
            generate: || [inputs::sparse_graph(scaled(1500))],
            by_hand: by_hand::closure,
            in_ascent: in_ascent::closure,
        },
        Datalog {
            name: "chain",
            rules: CHAIN,
            question: "Reach(?x)",
            predicates: ["Edge"],
            generate: || [inputs::path(scaled(100_000))],
            by_hand: by_hand::chain,
            in_ascent: in_ascent::chain,
        },
        Datalog {
            name: "same-generation",
            rules: SAME_GENERATION,
            question: "Same(?x,?y)",
            predicates: ["Parent"],
            generate: || [inputs::tree(scaled(3000))],
            by_hand: by_hand::same_generation,
            in_ascent: in_ascent::same_generation,
        },
        Datalog {
            name: "triangle",
            rules: TRIANGLE,
            question: "Triangle(?a,?b,?c)",
            predicates: ["Edge"],
            generate: || [inputs::skewed_graph(scaled(200_000))],
            by_hand: by_hand::triangle,
            in_ascent: in_ascent::triangle,
        },
    ];
    binary.into_iter().for_each(|workload| workload.time(criterion));
    let andersen = Datalog {
        name: "andersen",
        rules: ANDERSEN,
        question: "Points(?x,?y)",
        predicates: ["Address", "Copy", "Load", "Store"],
        generate: || inputs::pointer_statements(scaled(60_000)),
        by_hand: by_hand::andersen,
        in_ascent: in_ascent::andersen,
    };
    andersen.time(criterion);
    let hierarchy = Datalog {
        name: "hierarchy",
        rules: HIERARCHY,
        question: "IsA(?w,?v)",
        predicates: ["Edge", "Sense"],
        generate: || inputs::lexicon(scaled(50_000)),
        by_hand: by_hand::hierarchy,
        in_ascent: in_ascent::hierarchy,
    };
    hierarchy.time(criterion);
    let data_flow = Datalog {
        name: "data-flow",
        rules: DATA_FLOW,
        question: "Live(?v,?p)",
        predicates: ["Edge", "Starts", "Kills"],
        generate: || inputs::control_flow(scaled(20_000)),
        by_hand: by_hand::data_flow,
        in_ascent: in_ascent::data_flow,
    };
    data_flow.time(criterion);
}

fn loading(criterion: &mut Criterion) {
    let prepare = || {
        let (file, rows) = (tempfile::NamedTempFile::with_suffix(".facts").unwrap(), scaled(500_000));
        std::fs::write(&file, inputs::symbol_table(rows)).unwrap();
        (file.into_temp_path(), rows as usize)
    };
    let belfrog = |path: &tempfile::TempPath| {
        let mut kb = told("all(x,y)(Row(x,y) => Flipped(y,x)).");
        kb.load_facts("Row", path).unwrap();
        kb.count("Flipped(?x,?y)").unwrap()
    };
    compare(
        criterion,
        "datalog/loading",
        prepare,
        &[("belfrog", &belfrog), ("datafrog", &|path| by_hand::loading(path))],
    );
}
