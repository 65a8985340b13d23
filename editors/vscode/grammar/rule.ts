/** A rule of a TextMate grammar. Of the rules that match, the leftmost wins, and then the one listed first. */
export interface Rule {
  name?: string;
  include?: string;
  match?: string;
  begin?: string;
  end?: string;
  captures?: Record<number, Rule>;
  beginCaptures?: Record<number, Rule>;
  endCaptures?: Record<number, Rule>;
  patterns?: Rule[];
}

export function scope(name: string): Rule {
  return { name: `${name}.snlog` };
}

export function token(name: string, match: string): Rule {
  return { ...scope(name), match };
}

export function include(...names: string[]): Rule[] {
  return names.map((name) => ({ include: `#${name}` }));
}
