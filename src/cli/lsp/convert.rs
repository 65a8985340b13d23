//! Between the protocol's parameters, URIs, positions and markup, and belfrog's files, spans and text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types as lsp;
use lsp_server::ErrorCode;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::client::{Answer, Refusal};
use crate::diagnostic::Span;
use crate::editing::{Block, Edit, File, FileEdits, Home, Place, Workspace};

pub(super) fn parse<P: DeserializeOwned>(params: Value) -> Answer<P> {
    serde_json::from_value(params).map_err(|error| Refusal::new(ErrorCode::InvalidParams, error))
}

pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// A buffer that is no file yet is taken to lie in the workspace's first folder.
pub(super) fn path_of_buffer(uri: &str, workspace: &Workspace) -> PathBuf {
    path_of(uri).unwrap_or_else(|| {
        let folder = workspace.folders.first().map_or(Path::new("."), PathBuf::as_path);
        let path = folder.join(utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string());
        std::path::absolute(&path).unwrap_or(path)
    })
}

/// A buffer keeps the editor's own spelling.
pub(super) fn uri_of(file: &File) -> lsp::Uri {
    match &file.home {
        Home::Buffer { name, .. } => lsp::Uri(name.clone()),
        _ => lsp::Uri(Url::from_file_path(&file.key).map(String::from).unwrap_or_default()),
    }
}

/// The buffer with this URI, or else the file.
pub(super) fn file_at(uri: &lsp::Uri, workspace: &Workspace) -> Answer<Arc<File>> {
    if let Some(buffer) = workspace.buffer(&uri.0) {
        return Ok(Arc::clone(buffer));
    }
    let path = path_of(&uri.0).ok_or_else(|| Refusal::failed(format!("{} is not open", uri.0)))?;
    workspace.read(&path).map_err(|error| Refusal::failed(&error.diagnostic().message))
}

pub(super) fn cursor(params: &lsp::TextDocumentPositionParams, workspace: &Workspace) -> Answer<(Arc<File>, usize)> {
    let file = file_at(&params.text_document.uri, workspace)?;
    let offset = offset_of(params.position, &file);
    Ok((file, offset))
}

pub(super) fn offset_of(position: lsp::Position, file: &File) -> usize {
    file.offset(position.line, position.character)
}

pub(super) fn span_of(range: lsp::Range, file: &File) -> Span {
    let start = offset_of(range.start, file);
    Span { start, end: offset_of(range.end, file).max(start) }
}

pub(super) fn position(offset: usize, file: &File) -> lsp::Position {
    let (line, character) = file.position(offset);
    lsp::Position { line, character }
}

pub(super) fn range(span: Span, file: &File) -> lsp::Range {
    lsp::Range { start: position(span.start, file), end: position(span.end, file) }
}

pub(super) fn location(place: &Place) -> lsp::Location {
    lsp::Location { uri: uri_of(&place.file), range: range(place.span, &place.file) }
}

pub(super) fn text_edit(edit: Edit, file: &File) -> lsp::TextEdit {
    lsp::TextEdit { range: range(edit.span, file), new_text: edit.text }
}

pub(super) fn workspace_edit(files: impl IntoIterator<Item = FileEdits>) -> lsp::WorkspaceEdit {
    let change =
        |(file, edits): FileEdits| (uri_of(&file), edits.into_iter().map(|edit| text_edit(edit, &file)).collect());
    lsp::WorkspaceEdit { changes: Some(files.into_iter().map(change).collect()), ..Default::default() }
}

/// In Markdown, each block lies in a fence that it can't close, so no text of a rule file becomes a link or a picture.
pub(super) fn markup(blocks: &[Block], is_markdown: bool) -> lsp::MarkupContent {
    let show = |block: &Block| {
        if !is_markdown {
            return block.text.clone();
        }
        let longest = block.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        format!("{fence}{}\n{}\n{fence}", if block.is_rule_text { "snlog" } else { "text" }, block.text)
    };
    let kind = if is_markdown { lsp::MarkupKind::Markdown } else { lsp::MarkupKind::PlainText };
    lsp::MarkupContent { kind, value: blocks.iter().map(show).collect::<Vec<_>>().join("\n\n") }
}
