//! The requests that need only the text of the files.

use std::sync::Arc;

use gen_lsp_types::{self as lsp, LspRequestMethod as Method};
use lsp_server::ErrorCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::capabilities::Abilities;
use super::client::{Answer, Refusal};
use super::convert::{cursor, file_at, location, markup, parse, range, span_of, text_edit, workspace_edit};
use super::lenses::{self, Lenses};
use super::tokens;
use crate::diagnostic::{Code, Span};
use crate::editing::{self, Breadth, File, Heading, HeadingKind, Offer, OfferKind, Place, Workspace};

/// The most predicates that a search of the workspace lists.
const MOST_SYMBOLS: usize = 1000;

pub(super) struct Requests<'a> {
    pub workspace: &'a Workspace,
    pub abilities: Abilities,
    pub lenses: &'a Lenses,
}

impl Requests<'_> {
    pub fn answer(&self, method: &str, params: Value) -> Answer {
        match Method::from(method) {
            Method::TextDocumentHover => self.call(Self::hover, params),
            Method::TextDocumentCompletion => self.call(Self::completion, params),
            Method::TextDocumentDefinition => self.call(Self::definition, params),
            Method::TextDocumentReferences => self.call(Self::references, params),
            Method::TextDocumentDocumentHighlight => self.call(Self::highlights, params),
            Method::TextDocumentPrepareRename => self.call(Self::prepare_rename, params),
            Method::TextDocumentRename => self.call(Self::rename, params),
            Method::TextDocumentDocumentSymbol => self.call(Self::outline, params),
            Method::WorkspaceSymbol => self.call(Self::search, params),
            Method::TextDocumentSemanticTokensFull => self.call(Self::tokens, params),
            Method::TextDocumentSemanticTokensRange => self.call(Self::tokens_in_range, params),
            Method::TextDocumentFormatting => self.call(Self::format, params),
            Method::TextDocumentCodeLens => self.call(Self::code_lenses, params),
            _ => Err(Refusal::new(ErrorCode::MethodNotFound, format!("belfrog has no method `{method}`"))),
        }
    }

    fn call<P: DeserializeOwned, R: Serialize>(&self, handler: fn(&Self, P) -> Answer<R>, params: Value) -> Answer {
        Ok(json!(handler(self, parse(params)?)?))
    }

    fn hover(&self, params: lsp::TextDocumentPositionParams) -> Answer<Option<lsp::Hover>> {
        let (file, offset) = cursor(&params, self.workspace)?;
        let (span, mut blocks) = editing::hover(&file, offset, self.workspace).unwrap_or_default();
        let range = (!blocks.is_empty()).then(|| range(span, &file));
        blocks.splice(..0, self.lenses.last_result(&file, offset));
        let contents = lsp::Contents::MarkupContent(markup(&blocks, self.abilities.markdown_in_hover));
        Ok((!blocks.is_empty()).then_some(lsp::Hover { contents, range }))
    }

    fn completion(&self, params: lsp::TextDocumentPositionParams) -> Answer<Vec<lsp::CompletionItem>> {
        let (file, offset) = cursor(&params, self.workspace)?;
        let (word, offers) = editing::completions(&file, offset, self.workspace);
        let range = range(word, &file);
        let item = |offer: Offer| lsp::CompletionItem {
            kind: Some(completion_kind(offer.kind)),
            // What needs a `load` comes last.
            sort_text: Some(format!("{}{}{}", u8::from(offer.load.is_some()), offer.kind as u8, offer.label)),
            text_edit: Some(lsp::TextEdit { range, new_text: offer.text() }.into()),
            additional_text_edits: offer.load.map(|edit| vec![text_edit(edit, &file)]),
            documentation: offer
                .documentation
                .map(|block| markup(&[block], self.abilities.markdown_in_completion).into()),
            detail: offer.detail,
            label: offer.label,
            ..Default::default()
        };
        Ok(offers.into_iter().map(item).collect())
    }

    fn definition(&self, params: lsp::TextDocumentPositionParams) -> Answer<Vec<lsp::Location>> {
        let (file, offset) = cursor(&params, self.workspace)?;
        Ok(editing::definitions(&file, offset, self.workspace).iter().map(location).collect())
    }

    fn references(&self, params: lsp::ReferenceParams) -> Answer<Vec<lsp::Location>> {
        let (file, offset) = cursor(&params.text_document_position_params, self.workspace)?;
        let mut found = editing::references(&file, offset, Breadth::Workspace, self.workspace);
        found.retain(|&(_, is_definition)| params.context.include_declaration || !is_definition);
        Ok(found.iter().map(|(place, _)| location(place)).collect())
    }

    fn highlights(&self, params: lsp::TextDocumentPositionParams) -> Answer<Vec<lsp::DocumentHighlight>> {
        let (file, offset) = cursor(&params, self.workspace)?;
        let highlight = |(place, is_definition): (Place, bool)| lsp::DocumentHighlight {
            range: range(place.span, &place.file),
            kind: Some(if is_definition {
                lsp::DocumentHighlightKind::Write
            } else {
                lsp::DocumentHighlightKind::Read
            }),
        };
        Ok(editing::references(&file, offset, Breadth::File, self.workspace).into_iter().map(highlight).collect())
    }

    fn prepare_rename(&self, params: lsp::TextDocumentPositionParams) -> Answer<lsp::PrepareRenamePlaceholder> {
        let (file, offset) = cursor(&params, self.workspace)?;
        let span = editing::renamable(&file, offset, self.workspace).map_err(Refusal::failed)?;
        Ok(lsp::PrepareRenamePlaceholder { range: range(span, &file), placeholder: span.of(file.text()).to_owned() })
    }

    fn rename(&self, params: lsp::RenameParams) -> Answer<lsp::WorkspaceEdit> {
        let (file, offset) = cursor(&params.text_document_position_params, self.workspace)?;
        editing::rename(&file, offset, &params.new_name, self.workspace).map(workspace_edit).map_err(Refusal::failed)
    }

    fn outline(&self, params: lsp::DocumentSymbolParams) -> Answer {
        let file = file_at(&params.text_document.uri, self.workspace)?;
        let symbol = |heading: Heading| match self.abilities.nested_symbols {
            true => json!({
                "name": heading.name,
                "detail": heading.detail.unwrap_or_default(),
                "kind": symbol_kind(heading.kind),
                "range": range(heading.span, &file),
                "selectionRange": range(heading.name_span, &file),
            }),
            false => flat_symbol(&heading, heading.span, &file),
        };
        Ok(editing::outline(&file).into_iter().map(symbol).collect())
    }

    /// The predicates whose names have the query's letters in their order.
    fn search(&self, params: lsp::WorkspaceSymbolParams) -> Answer<Vec<Value>> {
        let query = params.query.to_lowercase();
        let fits = |heading: &Heading| {
            let mut letters = heading.name.chars().flat_map(char::to_lowercase);
            matches!(heading.kind, HeadingKind::Stated | HeadingKind::Derived)
                && query.chars().all(|wanted| letters.any(|letter| letter == wanted))
        };
        let mut symbols = Vec::new();
        for file in self.workspace.files() {
            let headings = editing::outline(&file).into_iter().filter(fits).take(MOST_SYMBOLS - symbols.len());
            symbols.extend(headings.map(|heading| flat_symbol(&heading, heading.name_span, &file)));
        }
        Ok(symbols)
    }

    fn tokens(&self, params: lsp::SemanticTokensParams) -> Answer<lsp::SemanticTokens> {
        let file = file_at(&params.text_document.uri, self.workspace)?;
        Ok(tokens::of(&file, Span { start: 0, end: file.text().len() }, self.workspace))
    }

    fn tokens_in_range(&self, params: lsp::SemanticTokensRangeParams) -> Answer<lsp::SemanticTokens> {
        let file = file_at(&params.text_document.uri, self.workspace)?;
        Ok(tokens::of(&file, span_of(params.range, &file), self.workspace))
    }

    /// A file with a syntax error is left alone. Its diagnostics say why.
    fn format(&self, params: lsp::DocumentFormattingParams) -> Answer<Vec<lsp::TextEdit>> {
        let file = file_at(&params.text_document.uri, self.workspace)?;
        match self.workspace.format(&file) {
            Ok(edit) => Ok(edit.into_iter().map(|edit| text_edit(edit, &file)).collect()),
            Err(error) if error.code() == Code::UNFORMATTABLE => Err(Refusal::failed(error)),
            Err(_) => Ok(Vec::new()),
        }
    }

    fn code_lenses(&self, params: lsp::CodeLensParams) -> Answer<Vec<lsp::CodeLens>> {
        let file = file_at(&params.text_document.uri, self.workspace)?;
        let mut found = Vec::new();
        for question in editing::questions(&file) {
            let range = range(question.span, &file);
            let lens = |command| lsp::CodeLens { range, command: Some(command), data: None };
            found.extend(lenses::commands(question, &file).map(lens));
        }
        Ok(found)
    }
}

fn flat_symbol(heading: &Heading, span: Span, file: &Arc<File>) -> Value {
    let place = Place { file: Arc::clone(file), span };
    json!({ "name": heading.name, "kind": symbol_kind(heading.kind), "location": location(&place) })
}

fn symbol_kind(kind: HeadingKind) -> lsp::SymbolKind {
    match kind {
        HeadingKind::Stated => lsp::SymbolKind::Struct,
        HeadingKind::Derived => lsp::SymbolKind::Function,
        HeadingKind::Question => lsp::SymbolKind::Event,
        HeadingKind::Load => lsp::SymbolKind::Module,
    }
}

fn completion_kind(kind: OfferKind) -> lsp::CompletionItemKind {
    match kind {
        OfferKind::Column => lsp::CompletionItemKind::Field,
        OfferKind::Variable => lsp::CompletionItemKind::Variable,
        OfferKind::Predicate => lsp::CompletionItemKind::Function,
        OfferKind::Procedure => lsp::CompletionItemKind::Method,
        OfferKind::Statement | OfferKind::Keyword => lsp::CompletionItemKind::Keyword,
        OfferKind::Library => lsp::CompletionItemKind::Module,
        OfferKind::File => lsp::CompletionItemKind::File,
    }
}
