//! Reads a crate's modules: the names that each defines, imports and mentions, outside its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, ImplItem, Item, Meta, Type, UseTree};

/// The segments of a path. A module's path starts below the crate root, which is the empty path.
pub type Segments = Vec<String>;

pub type Modules = BTreeMap<Segments, Module>;

#[derive(Default)]
pub struct Module {
    /// The file that holds the module, from the package's root.
    pub file: String,
    /// The module that is that whole file. It differs for an inline module.
    pub file_module: Segments,
    pub items: BTreeSet<String>,
    /// What each `use` binds, and the path as written.
    pub uses: BTreeMap<String, Segments>,
    pub globs: Vec<Segments>,
    /// The type, as written, and the name of each item of an inherent `impl`.
    pub methods: Vec<(Segments, String)>,
    pub mentions: Vec<Mention>,
}

/// A path as written. `self.name()` and `Self::name` count as `Type::name`.
pub struct Mention {
    pub path: Segments,
    pub line: usize,
}

/// Reads `src/lib.rs` under `root`, and every module that it declares.
pub fn read(root: &Path) -> Modules {
    let mut modules = Modules::new();
    read_file(root, Vec::new(), &mut modules);
    modules
}

fn read_file(root: &Path, path: Segments, modules: &mut Modules) {
    let stem = path.join("/");
    let file = if path.is_empty() {
        "src/lib.rs".to_owned()
    } else if root.join(format!("src/{stem}.rs")).exists() {
        format!("src/{stem}.rs")
    } else {
        format!("src/{stem}/mod.rs")
    };
    let text = fs::read_to_string(root.join(&file)).unwrap_or_else(|error| panic!("{file}: {error}"));
    let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
    let module = Module { file, file_module: path.clone(), ..Module::default() };
    read_items(root, path, module, &syntax.items, modules);
}

fn read_items(root: &Path, path: Segments, module: Module, items: &[Item], modules: &mut Modules) {
    let mut reader = Reader { module, self_type: None };
    for item in items {
        let Item::Mod(child) = item else {
            reader.module.items.extend(name_of(item));
            reader.visit_item(item);
            continue;
        };
        if is_for_tests(&child.attrs) {
            continue;
        }
        let child_path = joined(&path, &child.ident);
        match &child.content {
            None => read_file(root, child_path, modules),
            Some((_, items)) => {
                let Module { file, file_module, .. } = &reader.module;
                let inline = Module { file: file.clone(), file_module: file_module.clone(), ..Module::default() };
                read_items(root, child_path, inline, items, modules);
            }
        }
    }
    modules.insert(path, reader.module);
}

struct Reader {
    module: Module,
    /// The type of the `impl` that is being read.
    self_type: Option<Segments>,
}

impl Reader {
    fn mention(&mut self, mut path: Segments, at: &Ident) {
        if let Some(self_type) = &self.self_type
            && path[0] == "Self"
        {
            path.splice(..1, self_type.iter().cloned());
        }
        self.module.mentions.push(Mention { path, line: at.span().start().line });
    }

    fn mention_method(&mut self, name: &Ident) {
        self.mention(vec!["Self".to_owned(), name.to_string()], name);
    }

    fn read_use(&mut self, prefix: &[String], tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.read_use(&joined(prefix, &path.ident), &path.tree),
            UseTree::Name(name) => self.bind(prefix, &name.ident, None),
            UseTree::Rename(rename) => self.bind(prefix, &rename.ident, Some(&rename.rename)),
            UseTree::Glob(glob) => {
                let line = glob.star_token.span.start().line;
                self.module.globs.push(prefix.to_vec());
                self.module.mentions.push(Mention { path: prefix.to_vec(), line });
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.read_use(prefix, tree);
                }
            }
        }
    }

    fn bind(&mut self, prefix: &[String], name: &Ident, alias: Option<&Ident>) {
        let path = if name == "self" { prefix.to_vec() } else { joined(prefix, name) };
        let bound = alias.map_or_else(|| path[path.len() - 1].clone(), Ident::to_string);
        self.module.uses.entry(bound).or_insert_with(|| path.clone());
        self.mention(path, name);
    }

    /// Finds the paths and the calls on `self` among a macro's tokens, which need not be Rust.
    fn read_tokens(&mut self, tokens: TokenStream) {
        use TokenTree::{Group, Ident, Punct};
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = after;
            match (first, after) {
                (Group(group), _) => self.read_tokens(group.stream()),
                (Ident(receiver), [Punct(dot), Ident(name), Group(_), ..])
                    if receiver == "self" && dot.as_char() == '.' =>
                {
                    self.mention_method(name);
                }
                (Ident(start), _) => {
                    let mut path = vec![start.to_string()];
                    while let [Punct(a), Punct(b), Ident(next), after @ ..] = rest
                        && [a.as_char(), b.as_char()] == [':', ':']
                    {
                        path.push(next.to_string());
                        rest = after;
                    }
                    self.mention(path, start);
                }
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Reader {
    fn visit_item(&mut self, item: &Item) {
        if !is_for_tests(attributes_of(item)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if !is_for_tests(&function.attrs) {
            visit::visit_impl_item_fn(self, function);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.read_use(&[], &item.tree);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let self_type = match &*item.self_ty {
            Type::Path(named) => Some(segments_of(&named.path)),
            _ => None,
        };
        if let Some(self_type) = &self_type
            && item.trait_.is_none()
        {
            for member in &item.items {
                let name = match member {
                    ImplItem::Fn(function) => &function.sig.ident,
                    ImplItem::Const(constant) => &constant.ident,
                    _ => continue,
                };
                self.module.methods.push((self_type.clone(), name.to_string()));
            }
        }
        let outer = std::mem::replace(&mut self.self_type, self_type);
        visit::visit_item_impl(self, item);
        self.self_type = outer;
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if matches!(&*call.receiver, Expr::Path(receiver) if receiver.path.is_ident("self")) {
            self.mention_method(&call.method);
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mention(segments_of(path), &path.segments[0].ident);
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(call.tokens.clone());
    }
}

fn joined(prefix: &[String], name: &Ident) -> Segments {
    [prefix, &[name.to_string()]].concat()
}

fn segments_of(path: &syn::Path) -> Segments {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        _ => false,
    })
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}
