//! The sizes that choose between programs, between plans, and between ways to run a plan.
//!
//! Those inside the kernels that sort and merge stand beside the kernels, whose own tests cross them.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Thresholds {
    // In the compiler.
    /// This many statements that differ only in constants get clauses of their own, before the rest share some.
    pub unshared_statements: usize,
    /// A statement with more constants than this would make too wide a table to share clauses.
    pub most_family_constants: usize,
    /// A set fact that has at least this many members left is not stated anew each time that it loses one.
    pub thinned_set_members: usize,
    /// Up to this many members of a connective, a clause for each subset costs less than a count.
    pub most_uncounted_members: usize,
    /// Past this many pairs of alternatives, each side gets a helper predicate of its own.
    pub most_pairs: usize,
    /// Demand pays for itself when the predicate has this many facts for each demand.
    pub facts_per_demand: usize,
    /// Up to this many demands are few enough to follow a recursion for each.
    pub few_demands: usize,
    /// A new rule or first facts may bring this many rows, and twice those that are there, before plans are made anew.
    pub unplanned_rows: usize,
    /// A rule takes in at most this many clauses of the recursions that it uses, and looks through no more.
    pub most_inlined_clauses: usize,
    /// A rule follows a recursion by itself if that takes this many times fewer searches.
    pub search_gain: usize,

    // In the evaluator.
    /// With this many rows for a key, a range search or a semijoin beats trying them all.
    pub many_matches: usize,
    /// An index of up to this many rows costs too little to plan around.
    pub free_index_rows: usize,
    /// A plan is taken to see this many times the source rows that it was made for.
    pub index_reuse: usize,
    /// An index costs as much as this many scans of its table.
    pub scans_per_index: usize,
    /// Estimates are rough, so a start other than the smallest table must promise this many times less work.
    pub lookahead_gain: usize,
    /// A plan is made again when its tables have doubled this often, all told.
    pub replan_doublings: u32,
    /// Among this many new rows, those that start with a rule's constants are searched for.
    pub prefix_search_rows: usize,
    /// A thread takes this many source rows at a time.
    pub morsel_rows: usize,
    /// A join on datafrog hands its rows on when it has made this many.
    pub slice_rows: usize,
    /// A join of fewer source rows than this stays on one thread.
    pub parallel_join_rows: usize,
    /// A round of up to this many new rows is tiny.
    pub tiny_round_rows: usize,
    /// After this many tiny rounds, new rows are held aside, and not stored in each round.
    pub tiny_rounds: usize,
    /// They are stored when they are this many.
    pub held_rows: usize,
    /// A fold over fewer rows than this is done again sooner than it is looked up.
    pub remembered_fold_rows: usize,
    /// Once facts have changed under a fold, a group of this many rows has its fold kept up to date.
    pub running_fold_rows: usize,
    /// A binary search in fewer rows than this needs no directory.
    pub directory_rows: usize,
    /// A bitmap is built for no fewer rows than this.
    pub bitmap_rows: usize,
    /// Nor for a table that gets its rows in fewer rounds than this.
    pub bitmap_rounds: usize,
    /// A kept table goes on best first when this many rows for each hundred keys have been beaten.
    pub queue_percent: usize,
    /// Where that fails, it goes on in topological order when this many have.
    pub sweep_percent: usize,
    /// And this many more, in both cases.
    pub queue_rows: usize,
    /// Past this many unseen cells and an eighth of their table, a rule is run afresh.
    pub inbox_cells: usize,
    /// Past this many overdeleted cells and a quarter of all derived ones, everything is derived afresh.
    pub dred_cells: usize,
    /// This many outdated rules may stay behind before a fresh start is weighed.
    pub free_dropped_rules: usize,
    /// The most calls of a tabled procedure in one batch. What they write is still in the cache when it is recorded.
    pub call_batch: usize,
    /// Looking ahead costs the cube of the atoms, so it is done for at most this many.
    pub lookahead_atoms: usize,
    /// Among yes-or-no questions, an argument varies if it changes this many times more often than all the others.
    pub varying_lead: usize,
    /// This many questions in a row are derived as one batch.
    pub prefetched_questions: usize,
    /// Where some rows are enough, a stage may make this many before the answers are counted. That doubles each time.
    pub first_allowance: usize,
    /// The rounds that a speculative recursion gets at first, before its reverse has a turn.
    pub first_turn_rounds: usize,
    /// A choice between demand and the whole may waste this much effort before the other way is tried.
    pub unraced_effort: usize,
    /// And this much more for each row of its largest input.
    pub unraced_effort_per_input: usize,
    /// Deriving the whole gets this many times the effort of a trial of demand.
    pub whole_lead: usize,
    /// The questions whose demands pass through this many rules are counted, to see whether the whole costs less.
    pub fan_out_rules: usize,
    /// Writing the rules for a trial of the whole costs about as much as this many of those questions.
    pub fan_out_questions: usize,
    /// In a chunk of fewer rows than this, repeats are looked for only among neighbours.
    pub hashed_repeat_rows: usize,

    // In answers.
    /// This many answers are sorted by integer keys, and fewer by comparing their terms.
    pub keyed_answers: usize,
    /// A `limit` that keeps no more than one answer of this many picks them before they are sorted.
    pub answers_per_selected: usize,
    /// Answers of this many cells may share the knowledge base's terms, and fewer get copies.
    pub sharing_answer_cells: usize,
    /// A thread formats about this much output at a time.
    pub output_block_bytes: usize,
}

impl Thresholds {
    /// The sizes that the benchmarks favour.
    pub const TUNED: Self = Self {
        // In the compiler.
        unshared_statements: 4,
        most_family_constants: 64,
        thinned_set_members: 16,
        most_uncounted_members: 4,
        most_pairs: 64,
        facts_per_demand: 8,
        few_demands: 8,
        unplanned_rows: 256,
        most_inlined_clauses: 64,
        search_gain: 4,

        // In the evaluator.
        many_matches: 32,
        free_index_rows: 1 << 16,
        index_reuse: 16,
        scans_per_index: 8,
        lookahead_gain: 8,
        replan_doublings: 6,
        prefix_search_rows: 32,
        morsel_rows: 1024,
        slice_rows: 1 << 22,
        parallel_join_rows: 4096,
        tiny_round_rows: 48,
        tiny_rounds: 16,
        held_rows: 4096,
        remembered_fold_rows: 16,
        running_fold_rows: 128,
        directory_rows: 128,
        bitmap_rows: 1024,
        bitmap_rounds: 3,
        queue_percent: 25,
        sweep_percent: 600,
        queue_rows: 64,
        inbox_cells: 4096,
        dred_cells: 4096,
        free_dropped_rules: 256,
        call_batch: 2048,
        lookahead_atoms: 8,
        varying_lead: 4,
        prefetched_questions: 16,
        first_allowance: 1 << 16,
        first_turn_rounds: 1024,
        unraced_effort: 1 << 15,
        unraced_effort_per_input: 8,
        whole_lead: 8,
        fan_out_rules: 32,
        fan_out_questions: 24,
        hashed_repeat_rows: 256,

        // In answers.
        keyed_answers: 256,
        answers_per_selected: 16,
        sharing_answer_cells: 1 << 16,
        output_block_bytes: 1 << 18,
    };

    /// Sizes that a few rows cross, so that small tests take the ways meant for large inputs.
    pub const LOW: Self = Self {
        // In the compiler.
        unshared_statements: 1,
        most_family_constants: 6,
        thinned_set_members: 2,
        most_uncounted_members: 2,
        most_pairs: 1,
        facts_per_demand: 1,
        few_demands: 2,
        unplanned_rows: 4,
        most_inlined_clauses: 24,
        search_gain: 1,

        // In the evaluator.
        many_matches: 1,
        free_index_rows: 0,
        index_reuse: 1,
        scans_per_index: 1,
        lookahead_gain: 1,
        replan_doublings: 1,
        prefix_search_rows: 1,
        morsel_rows: 2,
        slice_rows: 17,
        parallel_join_rows: 3,
        tiny_round_rows: 4,
        tiny_rounds: 1,
        held_rows: 9,
        remembered_fold_rows: 1,
        running_fold_rows: 1,
        directory_rows: 2,
        bitmap_rows: 2,
        bitmap_rounds: 1,
        queue_percent: 0,
        sweep_percent: 0,
        queue_rows: 0,
        inbox_cells: 4,
        dred_cells: 16,
        free_dropped_rules: 2,
        call_batch: 2,
        lookahead_atoms: 4,
        varying_lead: 1,
        prefetched_questions: 2,
        first_allowance: 4,
        first_turn_rounds: 8,
        unraced_effort: 2,
        unraced_effort_per_input: 0,
        whole_lead: 1,
        fan_out_rules: 4,
        fan_out_questions: 3,
        hashed_repeat_rows: 2,

        // In answers.
        keyed_answers: 2,
        answers_per_selected: 2,
        sharing_answer_cells: 8,
        output_block_bytes: 16,
    };
}

impl Default for Thresholds {
    fn default() -> Self {
        Self::TUNED
    }
}
