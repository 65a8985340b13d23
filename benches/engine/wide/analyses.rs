//! Analyses of programs and ontologies, whose predicates recurse through each other, beside Ascent.

use ascent::ascent_run;
use criterion::Criterion;
use fastrand::Rng;

use super::{beside, counts};
use crate::harness::{loaded, scaled, told};
use crate::inputs::{Pair, Triple, distinct, link, seeded};

const ALIAS: &str = "
    all(x,y)(Assign(x,y) => {Flow(x,y), Flow(x,x), Flow(y,y), Memory(x,x), Memory(y,y)}).
    all(x,y,z)({Assign(x,z), Memory(z,y)} &=> Flow(x,y)).
    all(x,y,z)({Flow(x,z), Flow(z,y)} &=> Flow(x,y)).
    all(x,y,z,w)({Deref(y,x), Value(y,z), Deref(z,w)} &=> Memory(x,w)).
    all(x,y,z)({Flow(z,x), Flow(z,y)} &=> Value(x,y)).
    all(x,y,z,w)({Flow(z,x), Memory(z,w), Flow(w,y)} &=> Value(x,y)).";

const BRACKETS: &str = "
    all(x,y,z,k)({Opens(x,y,k), Closes(y,z,k)} &=> Balanced(x,z)).
    all(x,y,z,w,k)({Opens(x,y,k), Balanced(y,z), Closes(z,w,k)} &=> Balanced(x,w)).
    all(x,y,z)({Balanced(x,y), Balanced(y,z)} &=> Balanced(x,z)).";

const ONTOLOGY: &str = "
    all(x,y)(Stated(x,y) => Sub(x,y)).
    all(x,r,y)(Restricted(x,r,y) => Has(x,r,y)).
    all(x,y,z)({Sub(x,y), Sub(y,z)} &=> Sub(x,z)).
    all(x,y,r,z)({Sub(x,y), Has(y,r,z)} &=> Has(x,r,z)).
    all(x,r,y,w,z)({Has(x,r,y), Sub(y,w), Defined(r,w,z)} &=> Sub(x,z)).
    all(x,a,b,z)({Sub(x,a), Sub(x,b), Both(a,b,z)} &=> Sub(x,z)).
    all(x,r,s,y)({Has(x,r,y), Subrole(r,s)} &=> Has(x,s,y)).
    all(x,r,y,s,z,t)({Has(x,r,y), Chained(r,s,t), Has(y,s,z)} &=> Has(x,t,z)).";

const CONTEXTS: &str = "
    all(m)(Entry(m) => Reached(0,m)).
    all(c,m,v,h)({Reached(c,m), Alloc(m,v,h)} &=> Points(c,v,c,h)).
    all(c,v,w,d,h)({Move(v,w), Points(c,w,d,h)} &=> Points(c,v,d,h)).
    all(c,m,s,t,a,r)({Reached(c,m), Call(s,m,t,a,r)} &=> {Reached(s,t), Link(c,a,r,s,t)}).
    all(c,a,r,s,t,p,d,h)({Link(c,a,r,s,t), Signature(t,p,_), Points(c,a,d,h)} &=> Points(s,p,d,h)).
    all(c,a,r,s,t,q,d,h)({Link(c,a,r,s,t), Signature(t,_,q), Points(s,q,d,h)} &=> Points(c,r,d,h)).
    all(c,b,v,f,d,h,e,g)({Put(b,v,f), Points(c,b,d,h), Points(c,v,e,g)} &=> Field(d,h,f,e,g)).
    all(c,b,v,f,d,h,e,g)({Get(v,b,f), Points(c,b,d,h), Field(d,h,f,e,g)} &=> Points(c,v,e,g)).";

/// Two different nodes of one block.
fn in_one_block(random: &mut Rng, nodes: u32, block: u32) -> Pair {
    let first = random.u32(..nodes / block) * block;
    link(|| first + random.u32(..block))
}

/// The same, but one pair in `odds` may cross between blocks.
fn mostly_in_one_block(random: &mut Rng, nodes: u32, block: u32, odds: u32) -> Pair {
    if random.u32(..odds) == 0 { link(|| random.u32(..nodes)) } else { in_one_block(random, nodes, block) }
}

/// Which expressions of a C program may be aliases, in functions of 200 expressions.
pub fn alias(criterion: &mut Criterion) {
    let generate = || {
        let (mut random, expressions) = (seeded(), scaled(20_000).max(200));
        let assignments = distinct(expressions / 100 * 55, || mostly_in_one_block(&mut random, expressions, 200, 200));
        let dereferences = distinct(expressions / 100 * 30, || in_one_block(&mut random, expressions, 200));
        [assignments, dereferences]
    };
    let belfrog = |relations: &[Vec<Pair>; 2]| {
        counts(loaded(ALIAS, &["Assign", "Deref"], relations), ["Flow(?x,?y)", "Memory(?x,?y)", "Value(?x,?y)"])
    };
    let ascent = |[assignments, dereferences]: &[Vec<Pair>; 2]| {
        let run = ascent_run! {
            relation assign(u32, u32) = assignments.clone();
            relation deref(u32, u32) = dereferences.clone();
            relation flow(u32, u32);
            relation memory(u32, u32);
            relation value(u32, u32);
            flow(x, y), flow(x, x), flow(y, y), memory(x, x), memory(y, y) <-- assign(x, y);
            flow(x, y) <-- assign(x, z), memory(z, y);
            flow(x, y) <-- flow(x, z), flow(z, y);
            memory(x, w) <-- value(y, z), deref(y, x), deref(z, w);
            value(x, y) <-- flow(z, x), flow(z, y);
            value(x, y) <-- flow(z, x), memory(z, w), flow(w, y);
        };
        [run.flow.len(), run.memory.len(), run.value.len()]
    };
    beside(criterion, "alias", generate, &belfrog, ("ascent", &ascent));
}

/// The paths along which four kinds of bracket balance.
pub fn brackets(criterion: &mut Criterion) {
    let generate = || {
        let (mut random, nodes) = (seeded(), scaled(100_000).max(400));
        let mut edge = || {
            let (from, to) = mostly_in_one_block(&mut random, nodes, 400, 300);
            (from, to, random.u32(..4))
        };
        [distinct(nodes, &mut edge), distinct(nodes, &mut edge)]
    };
    let belfrog = |[opening, closing]: &[Vec<Triple>; 2]| {
        let mut kb = told(BRACKETS);
        kb.add_facts("Opens", opening.iter().copied()).unwrap();
        kb.add_facts("Closes", closing.iter().copied()).unwrap();
        kb.count("Balanced(?x,?y)").unwrap()
    };
    let ascent = |[opening, closing]: &[Vec<Triple>; 2]| {
        let run = ascent_run! {
            relation opens(u32, u32, u32) = opening.clone();
            relation closes(u32, u32, u32) = closing.clone();
            relation balanced(u32, u32);
            balanced(x, z) <-- opens(x, y, k), closes(y, z, k);
            balanced(x, w) <-- balanced(y, z), opens(x, y, k), closes(z, w, k);
            balanced(x, z) <-- balanced(x, y), balanced(y, z);
        };
        run.balanced.len()
    };
    beside(criterion, "brackets", generate, &belfrog, ("ascent", &ascent));
}

/// A hierarchy of classes, with existential restrictions over 40 roles. The low ids are the general ones.
struct Axioms {
    subclasses: Vec<Pair>,
    subroles: Vec<Pair>,
    restrictions: Vec<Triple>,
    definitions: Vec<Triple>,
    intersections: Vec<Triple>,
    role_chains: Vec<Triple>,
}

fn axioms(classes: u32) -> Axioms {
    let mut random = seeded();
    let general = |random: &mut Rng, limit: u32| (random.f64().powi(2) * f64::from(limit)) as u32;
    Axioms {
        subclasses: distinct(classes / 10 * 12, || {
            let class = random.u32(1..classes);
            (class, class - 1 - random.u32(..=class / 2))
        }),
        subroles: (1..40).map(|role| (role, random.u32(..role))).collect(),
        restrictions: distinct(classes, || {
            let class = random.u32(1..classes);
            (class, general(&mut random, 40), random.u32(..class))
        }),
        definitions: distinct(classes / 20, || {
            let filler = 50 + general(&mut random, classes - 50);
            (general(&mut random, 40), filler, random.u32(25..filler))
        }),
        intersections: distinct(classes / 5, || {
            let class = 50 + general(&mut random, classes - 50);
            (class, 50 + general(&mut random, classes - 50), random.u32(..class))
        }),
        role_chains: distinct(6, || (random.u32(10..40), random.u32(10..40), random.u32(..40))),
    }
}

/// Subsumption in the description logic EL.
pub fn ontology(criterion: &mut Criterion) {
    let belfrog = |axioms: &Axioms| {
        let mut kb = told(ONTOLOGY);
        kb.add_facts("Stated", axioms.subclasses.iter().copied()).unwrap();
        kb.add_facts("Subrole", axioms.subroles.iter().copied()).unwrap();
        kb.add_facts("Restricted", axioms.restrictions.iter().copied()).unwrap();
        kb.add_facts("Defined", axioms.definitions.iter().copied()).unwrap();
        kb.add_facts("Both", axioms.intersections.iter().copied()).unwrap();
        kb.add_facts("Chained", axioms.role_chains.iter().copied()).unwrap();
        counts(kb, ["Sub(?x,?y)", "Has(?x,?r,?y)"])
    };
    let ascent = |axioms: &Axioms| {
        let run = ascent_run! {
            relation sub(u32, u32) = axioms.subclasses.clone();
            relation subrole(u32, u32) = axioms.subroles.clone();
            relation has(u32, u32, u32) = axioms.restrictions.clone();
            relation defined(u32, u32, u32) = axioms.definitions.clone();
            relation both(u32, u32, u32) = axioms.intersections.clone();
            relation chained(u32, u32, u32) = axioms.role_chains.clone();
            sub(x, z) <-- sub(x, y), sub(y, z);
            has(x, r, z) <-- sub(x, y), has(y, r, z);
            sub(x, z) <-- sub(y, w), defined(r, w, z), has(x, r, y);
            sub(x, z) <-- both(a, b, z), sub(x, a), sub(x, b);
            has(x, s, y) <-- has(x, r, y), subrole(r, s);
            has(x, t, z) <-- has(x, r, y), chained(r, s, t), has(y, s, z);
        };
        [run.sub.len(), run.has.len()]
    };
    beside(criterion, "ontology", || axioms(scaled(1000).max(60)), &belfrog, ("ascent", &ascent));
}

/// Methods of 20 variables each, which call others in their package of 30.
struct Methods {
    entries: Vec<(u32,)>,
    /// The site, the caller, the callee, the argument and the result.
    calls: Vec<(u32, u32, u32, u32, u32)>,
    signatures: Vec<Triple>,
    allocations: Vec<Triple>,
    moves: Vec<Pair>,
    gets: Vec<Triple>,
    puts: Vec<Triple>,
}

fn methods(packages: u32) -> Methods {
    let (mut random, methods) = (seeded(), 30 * packages);
    let local = |random: &mut Rng, method: u32| method * 20 + random.u32(..20);
    let two_locals = |random: &mut Rng| in_one_block(random, 20 * methods, 20);
    let access = |random: &mut Rng| {
        let (one, other) = two_locals(random);
        (one, other, random.u32(..4))
    };
    let call = |site| {
        let caller = random.u32(..methods);
        let callee = caller / 30 * 30 + random.u32(..30);
        (site, caller, callee, local(&mut random, caller), local(&mut random, caller))
    };
    let calls = (0..3 * methods).map(call).collect();
    let allocation = |object| {
        let method = random.u32(..methods);
        (method, local(&mut random, method), object)
    };
    Methods {
        entries: (0..methods).step_by(3).map(|method| (method,)).collect(),
        calls,
        signatures: (0..methods).map(|method| (method, method * 20, method * 20 + 1)).collect(),
        allocations: (0..4 * methods).map(allocation).collect(),
        moves: distinct(10 * methods, || two_locals(&mut random)),
        gets: distinct(3 * methods, || access(&mut random)),
        puts: distinct(3 * methods, || access(&mut random)),
    }
}

/// A points-to analysis that tells the sites of calls apart.
pub fn contexts(criterion: &mut Criterion) {
    let belfrog = |methods: &Methods| {
        let mut kb = told(CONTEXTS);
        kb.add_facts("Entry", methods.entries.iter().copied()).unwrap();
        kb.add_facts("Call", methods.calls.iter().copied()).unwrap();
        kb.add_facts("Signature", methods.signatures.iter().copied()).unwrap();
        kb.add_facts("Alloc", methods.allocations.iter().copied()).unwrap();
        kb.add_facts("Move", methods.moves.iter().copied()).unwrap();
        kb.add_facts("Get", methods.gets.iter().copied()).unwrap();
        kb.add_facts("Put", methods.puts.iter().copied()).unwrap();
        counts(kb, ["Points(?c,?v,?d,?h)", "Field(?d,?h,?f,?e,?g)"])
    };
    let ascent = |methods: &Methods| {
        let run = ascent_run! {
            relation entry(u32) = methods.entries.clone();
            relation call(u32, u32, u32, u32, u32) = methods.calls.clone();
            relation signature(u32, u32, u32) = methods.signatures.clone();
            relation alloc(u32, u32, u32) = methods.allocations.clone();
            relation moved(u32, u32) = methods.moves.clone();
            relation get(u32, u32, u32) = methods.gets.clone();
            relation put(u32, u32, u32) = methods.puts.clone();
            relation reached(u32, u32);
            relation linked(u32, u32, u32, u32, u32);
            relation points(u32, u32, u32, u32);
            relation field(u32, u32, u32, u32, u32);
            reached(0, m) <-- entry(m);
            points(c, v, c, h) <-- reached(c, m), alloc(m, v, h);
            points(c, v, d, h) <-- moved(v, w), points(c, w, d, h);
            reached(s, t), linked(c, a, r, s, t) <-- reached(c, m), call(s, m, t, a, r);
            points(s, p, d, h) <-- points(c, a, d, h), linked(c, a, _r, s, t), signature(t, p, _q);
            points(c, r, d, h) <-- points(s, q, d, h), signature(t, _p, q), linked(c, _a, r, s, t);
            field(d, h, f, e, g) <-- put(b, v, f), points(c, b, d, h), points(c, v, e, g);
            points(c, v, e, g) <-- get(v, b, f), points(c, b, d, h), field(d, h, f, e, g);
        };
        [run.points.len(), run.field.len()]
    };
    beside(criterion, "contexts", || methods(scaled(100).max(1)), &belfrog, ("ascent", &ascent));
}
