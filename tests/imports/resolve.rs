//! Follows each path, through any re-exports, to the file that defines its item.

use std::collections::BTreeMap;
use std::fmt;

use crate::modules::{Modules, Segments};

/// One file's use of an item that another defines.
pub struct Import {
    pub from: Segments,
    pub to: Segments,
    file: String,
    line: usize,
    item: String,
    defined_in: String,
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} uses `{}` of {}", self.file, self.line, self.item, self.defined_in)
    }
}

/// A module, or an item in it followed by any member's name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    module: Segments,
    item: Segments,
}

/// Every import between two files of the crate.
pub fn imports(modules: &Modules) -> Vec<Import> {
    let mut resolver = Resolver { modules, open: Vec::new() };
    let method_homes = resolver.method_homes();
    let mut imports = Vec::new();
    for (path, module) in modules {
        for mention in &module.mentions {
            let Some(target) = resolver.resolve(path, &mention.path) else { continue };
            let home = &modules[method_homes.get(&target).unwrap_or(&target.module)];
            if home.file != module.file {
                imports.push(Import {
                    from: module.file_module.clone(),
                    to: home.file_module.clone(),
                    file: module.file.clone(),
                    line: mention.line,
                    item: if target.item.is_empty() { &target.module } else { &target.item }.join("::"),
                    defined_in: home.file.clone(),
                });
            }
        }
    }
    imports
}

struct Resolver<'a> {
    modules: &'a Modules,
    /// The look-ups under way. Globs and `use name;` lead back to them.
    open: Vec<(Segments, String)>,
}

impl Resolver<'_> {
    /// The module whose `impl` holds each `Type::method`.
    fn method_homes(&mut self) -> BTreeMap<Target, Segments> {
        let mut homes = BTreeMap::new();
        for (path, module) in self.modules {
            for (self_type, name) in &module.methods {
                if let Some(mut target) = self.resolve(path, self_type) {
                    target.item.push(name.clone());
                    homes.insert(target, path.clone());
                }
            }
        }
        homes
    }

    /// What `path` names when written in `scope`, or `None` for a local name or another crate's.
    fn resolve(&mut self, scope: &[String], path: &[String]) -> Option<Target> {
        let mut target = Target { module: scope.to_vec(), item: Vec::new() };
        for (index, name) in path.iter().enumerate() {
            let child = [&target.module[..], std::slice::from_ref(name)].concat();
            let is_last = index + 1 == path.len();
            match name.as_str() {
                _ if !target.item.is_empty() => target.item.push(name.clone()),
                "crate" | "belfrog" if index == 0 => target.module.clear(),
                "self" => {}
                "super" => drop(target.module.pop()),
                // A module and a function may share a name, and only the module can go on.
                _ if !is_last && self.modules.contains_key(&child) => target.module = child,
                _ => match self.look_up(&target.module, name) {
                    Some(found) => target = found,
                    None if index == 0 => return None,
                    // A macro defines it there.
                    None => target.item.push(name.clone()),
                },
            }
        }
        Some(target)
    }

    fn look_up(&mut self, scope: &Segments, name: &String) -> Option<Target> {
        let key = (scope.clone(), name.clone());
        if self.open.contains(&key) {
            return None;
        }
        self.open.push(key);
        let module = &self.modules[scope];
        let child = [&scope[..], std::slice::from_ref(name)].concat();
        let found = if module.items.contains(name) {
            Some(Target { module: scope.clone(), item: vec![name.clone()] })
        } else if let Some(path) = module.uses.get(name) {
            self.resolve(scope, path)
        } else if self.modules.contains_key(&child) {
            Some(Target { module: child, item: Vec::new() })
        } else {
            module.globs.iter().find_map(|glob| self.look_up_through(scope, glob, name))
        };
        self.open.pop();
        found
    }

    fn look_up_through(&mut self, scope: &[String], glob: &[String], name: &String) -> Option<Target> {
        let source = self.resolve(scope, glob)?;
        if source.item.is_empty() { self.look_up(&source.module, name) } else { None }
    }
}
