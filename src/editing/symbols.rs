//! What a name stands for, and all the places that stand for the same.

use std::sync::Arc;

use super::file::{File, Home, Place};
use super::index::{EntryKind, Occurrence, Role};
use super::program::{Found, Program, beside, names_in};
use super::workspace::Workspace;
use crate::diagnostic::Span;

/// No editor can show more.
const MOST_REFERENCES: usize = 100_000;

pub(super) enum Symbol {
    /// One place of it. All the others are in the same statement.
    Variable(Occurrence),
    /// It is the head of terms too. With no arity, it is each predicate of this name.
    Predicate {
        name: String,
        arity: Option<usize>,
    },
    Procedure {
        name: String,
        arity: usize,
    },
    Column {
        predicate: String,
        name: String,
    },
    /// A constant or a context.
    Other {
        name: String,
        role: Role,
    },
}

/// Which files are searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Breadth {
    File,
    /// Also those that load it, open or not.
    Workspace,
}

impl Symbol {
    pub fn of(found: Found<'_>, program: &Program<'_>) -> Self {
        let name = found.name().into_owned();
        let is_predicate = |other: Found<'_>| matches!(other.at.role, Role::Predicate(..));
        match found.at.role {
            Role::Variable(_) => Self::Variable(*found.at),
            Role::Call(given) if program.procedure(&name, given + 1).is_some() => {
                Self::Procedure { name, arity: given + 1 }
            }
            Role::Predicate(..) | Role::Call(_) => {
                let namings: Vec<_> = program.namings(&name).collect();
                let arity = Program::arity(found, &namings);
                let defines =
                    |other: Found<'_>| other.at.is_stated() && Program::may_have_arity(other, &namings, arity);
                match arity.filter(|&arity| program.procedure(&name, arity).is_some()) {
                    Some(arity) if !program.called(&name).any(defines) => Self::Procedure { name, arity },
                    _ => Self::Predicate { name, arity },
                }
            }
            Role::Constant | Role::Operand
                if (program.called(&name).any(is_predicate) || !events(&name, program).is_empty())
                    && constants_name_predicates(&name, program) =>
            {
                Self::Predicate { name, arity: None }
            }
            Role::Column(head) => {
                Self::Column { predicate: found.file.index().names[head].name(found.file.text()).into_owned(), name }
            }
            role => Self::Other { name, role },
        }
    }

    /// Its places in a program, by file and in the order of the text. `file` is where it was met.
    pub fn places<'p>(&'p self, file: &'p Arc<File>, program: &'p Program<'_>) -> Vec<Found<'p>> {
        let those = |name: &'p str, keep: &dyn Fn(Found<'p>) -> bool| {
            program.called(name).filter(|&found| keep(found)).collect()
        };
        match self {
            Self::Variable(at) => {
                let name = at.name(file.text());
                let names = file.index().names_in(file.index().statement_of(at)).iter().map(|at| Found { file, at });
                names.filter(|other| other.at.role == at.role && other.name() == name).collect()
            }
            Self::Predicate { name, arity } => predicate_places(name, *arity, program),
            Self::Procedure { name, arity } => those(name, &|found| match found.at.role {
                Role::Call(given) => given + 1 == *arity,
                _ => Program::arity(found, &[]) == Some(*arity),
            }),
            Self::Column { predicate, name } => those(name, &|found| match found.at.role {
                Role::Column(head) => found.file.index().names[head].name(found.file.text()) == **predicate,
                _ => false,
            }),
            Self::Other { name, role: Role::Constant | Role::Operand } => {
                those(name, &|found| matches!(found.at.role, Role::Constant | Role::Operand))
            }
            Self::Other { name, role } => those(name, &|found| found.at.role == *role),
        }
    }

    /// Those of its places that define it.
    pub fn definitions<'p>(&'p self, file: &'p Arc<File>, program: &'p Program<'_>) -> Vec<Found<'p>> {
        let mut places = self.places(file, program);
        match self {
            Self::Variable(_) | Self::Other { role: Role::Context, .. } => places.truncate(1),
            Self::Predicate { name, arity } => {
                let namings: Vec<_> = program.namings(name).collect();
                let fits = |found| arity.is_none() || Program::may_have_arity(found, &namings, *arity);
                places.retain(|&found| found.at.is_definition() && fits(found));
                if places.is_empty() {
                    places = events(name, program);
                }
            }
            Self::Column { .. } => places.retain(|found| found.statement_kind() == EntryKind::Declaration),
            _ => places.clear(),
        }
        places
    }
}

/// The places where a name is the subject of a fact that a procedure reads, as `rain` is in `P(rain, 0.2)`.
fn events<'p>(name: &'p str, program: &'p Program<'_>) -> Vec<Found<'p>> {
    let procedures = program.procedures_concerned();
    let is_read = |head: Found<'_>| {
        let mut reads = procedures.iter().flat_map(|signature| &signature.reads);
        head.at.is_stated() && reads.any(|(read, _)| *read == head.name())
    };
    let is_term = |found: &Found<'_>| matches!(found.at.role, Role::Constant | Role::Predicate(..));
    program.called(name).filter(is_term).filter(|found| found.head().is_some_and(is_read)).collect()
}

/// Whether a value that is this name may come to be used as a predicate or a proposition, or the other way round.
pub(super) fn constants_name_predicates(name: &str, program: &Program<'_>) -> bool {
    let procedures = program.procedures_concerned();
    // One with a ground program takes formulas, and no names of predicates.
    let takes_names = procedures.iter().any(|signature| signature.reads_any && !signature.grounds);
    let takes_propositions = program.has_variable_proposition()
        || program.has_statement(EntryKind::Ranking)
        || procedures.iter().any(|signature| signature.is_reading());
    let is_proposition = || {
        program.called(name).any(|found| Program::arity(found, &[]) == Some(0))
            || events(name, program).iter().any(|found| found.at.role == Role::Constant)
    };
    takes_names
        || program.has_variable_predicate()
        || program.called(name).any(|found| found.at.role == Role::Operand)
        || takes_propositions && is_proposition()
}

/// Predicates of one name are different ones, unless something that has no arity ties them together.
fn predicate_places<'p>(name: &'p str, arity: Option<usize>, program: &'p Program<'_>) -> Vec<Found<'p>> {
    let takes_constants = constants_name_predicates(name, program);
    let is_meant = |found: &Found<'_>| match found.at.role {
        Role::Predicate(..) => true,
        Role::Call(given) => program.procedure(name, given + 1).is_none(),
        Role::Constant | Role::Operand => takes_constants,
        _ => false,
    };
    let mut places: Vec<_> = program.called(name).filter(is_meant).collect();
    let namings: Vec<_> = program.namings(name).collect();
    let ties =
        |&found: &Found<'_>| Program::arity(found, &namings).is_none() && found.statement_kind() != EntryKind::Faulty;
    if arity.is_some() && !program.has_variable_predicate() && !places.iter().any(ties) {
        places.retain(|&found| Program::may_have_arity(found, &namings, arity));
    }
    places
}

/// The programs of the workspace that have a file, and those that share this name with them, as one. It comes with
/// whether the search for them came to its end.
pub(super) fn widest_program<'w>(
    name: Option<&str>,
    file: &Arc<File>,
    workspace: &'w Workspace,
) -> (Program<'w>, bool) {
    let (paths, is_whole) = workspace.search(Some(file));
    let mut program = Program::of(file, workspace);
    let mut everything = program.clone();
    for root in workspace.buffers().cloned().chain(paths.iter().filter_map(|path| workspace.read(path).ok())) {
        everything.add(&root);
    }
    program.add_loaders(&file.key, &mut everything);
    let Some(name) = name else { return (program, is_whole) };
    let has_name = |file: &Arc<File>| file.may_mention(name) && names_in(file).any(|found| found.name() == name);
    let mut visited = 0;
    // Two programs that share a file without the name have nothing to do with each other.
    while let Some(shared) = program.files.get(visited).cloned() {
        visited += 1;
        let has_whole_name =
            || shared.home == Home::Disk && workspace.read(&shared.path).is_ok_and(|own| has_name(&own));
        if shared.home != Home::Library && (has_name(&shared) || has_whole_name()) {
            program.add_loaders(&shared.key, &mut everything);
        }
    }
    (program, is_whole)
}

fn in_files(places: Vec<Found<'_>>) -> impl Iterator<Item = Found<'_>> {
    places.into_iter().filter(|found| found.file.home != Home::Library)
}

/// Where the name at an offset is defined. Of a run of facts, only the first is given.
pub(crate) fn definitions(file: &Arc<File>, offset: usize, workspace: &Workspace) -> Vec<Place> {
    let Some(at) = file.name_at(offset) else { return Vec::new() };
    let name = at.name(file.text());
    if at.role == Role::RuleFile {
        let loaded = workspace.read(&beside(&file.path, &name)).ok().filter(|_| workspace.may_use_files());
        return loaded.iter().map(|loaded| Place::new(loaded, Span::default())).collect();
    }
    let within = |program: &Program<'_>| {
        let symbol = Symbol::of(Found { file, at }, program);
        let mut found: Vec<_> = in_files(symbol.definitions(file, program)).collect();
        let mut last = None;
        found.retain(|found| {
            let is_fact = found.statement_kind() == EntryKind::Fact;
            let before = std::mem::replace(&mut last, is_fact.then_some((&found.file.key, found.at.statement + 1)));
            !is_fact || before != Some((&found.file.key, found.at.statement))
        });
        found.iter().map(|found| Place::new(found.file, found.at.span)).collect::<Vec<_>>()
    };
    let near = within(&Program::around(file, workspace));
    if near.is_empty() && matches!(at.role, Role::Predicate(..) | Role::Column(_)) {
        return within(&widest_program(Some(&name), file, workspace).0);
    }
    near
}

/// Each place of what the name at an offset stands for, and whether it is a definition.
pub(crate) fn references(
    file: &Arc<File>,
    offset: usize,
    breadth: Breadth,
    workspace: &Workspace,
) -> Vec<(Place, bool)> {
    let Some(at) = file.name_at(offset) else { return Vec::new() };
    let name = at.name(file.text());
    let program = match (breadth, at.role) {
        (Breadth::File, _) | (_, Role::Variable(_)) => Program::around(file, workspace),
        (Breadth::Workspace, _) => widest_program(Some(&name), file, workspace).0.whole(&[&name]),
    };
    let symbol = Symbol::of(Found { file, at }, &program);
    let defining: hashbrown::HashSet<_> =
        symbol.definitions(file, &program).iter().map(|found| std::ptr::from_ref(found.at)).collect();
    let places = in_files(symbol.places(file, &program));
    places
        .filter(|found| breadth == Breadth::Workspace || found.file.key == file.key)
        .take(MOST_REFERENCES)
        .map(|found| (Place::new(found.file, found.at.span), defining.contains(&std::ptr::from_ref(found.at))))
        .collect()
}
