// The TextMate grammar, which the build writes as JSON. It is code so that its patterns can share their pieces.

import { columns, formulas, freeText, statements } from "./statements";
import { comment, continuation, quoted, term } from "./terms";

export const grammar = {
  name: "SNePSLOG",
  scopeName: "source.snlog",
  fileTypes: ["snlog"],
  patterns: statements,
  repository: { columns, comment, continuation, formulas, freeText, quoted, term },
};
