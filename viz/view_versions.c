/* The `versions` view: the code in its order, with an arrow from the definition of each version to each use, through
 * joins and eithers. A loop's eithers stand at its head. */
#include "viz/views.h"

enum { DEEPEST_INDENT = 8 };

typedef struct Row {
    const Node *node;  /* NULL at the entry */
    VersionId version; /* if the row is a merge or a value from the entry, and not the node itself */
    uint32_t depth;
    bool is_kept;
} Row;

typedef struct Graph {
    Drawing *drawing;
    const Versions *versions;
    VEC(Row) rows;
    uint32_t start;       /* the row that the window is asked to start at */
    BoxId *node_boxes;    /* by NodeId */
    BoxId *version_boxes; /* by VersionId */
    Map stores;           /* from a heap version to the box of the store that makes it */
} Graph;

static bool is_wanted(const Graph *graph, VersionId version) {
    const bool *locals = graph->drawing->options.only_locals;
    return version && (!locals || locals[ref_index(version_at(graph->versions, version)->local)]);
}

static void add_merge_rows(Graph *graph, const Node *place, const Node *marker, uint32_t depth) {
    Indexes merges = {0};
    printer_merges(graph->drawing->printer, marker, &merges);
    for (uint32_t i = 0; i < merges.count; i++)
        VEC_PUSH(graph->rows, (Row){place, merges.items[i], depth, is_wanted(graph, merges.items[i])});
    VEC_FREE(merges);
}

/* A marker is kept later, if anything under it is. */
static bool concerns_view(const Graph *graph, const Node *node) {
    bool is_marker = OP_INFO[node->op].payload == PAYLOAD_MARKER;
    if (!graph->drawing->options.only_locals && !is_marker) return node->op != OP_CFVAR && node->op != OP_KILL_FLAG;
    bool found = is_wanted(graph, graph->versions->nodes[node->id].defined);
    for (uint32_t i = 0; i < node->arg_count; i++) found |= is_wanted(graph, version_used(graph->versions, node, i));
    return found;
}

static void list_rows(Graph *graph) {
    const Function *fn = graph->drawing->fn;
    for (uint32_t local = 1; local < fn->locals.count; local++)
        if (is_wanted(graph, graph->versions->at_entry[local]))
            VEC_PUSH(graph->rows, (Row){NULL, graph->versions->at_entry[local], 0, true});
    uint32_t depth = 0;
    FOR_EACH_NODE (node, fn) {
        bool is_marker = OP_INFO[node->op].payload == PAYLOAD_MARKER;
        if (node == graph->drawing->options.start) graph->start = graph->rows.count;
        depth -= is_marker && !op_opens(node->op);
        if (!op_closes(node->op)) VEC_PUSH(graph->rows, (Row){node, 0, depth, concerns_view(graph, node)});
        depth += is_marker && !op_closes(node->op);
        if (node->op == OP_LOOP) add_merge_rows(graph, node, marker_next(fn, marker_next(fn, node)), depth);
        if (is_marker && node->op != OP_CONTINUE) add_merge_rows(graph, node, node, depth);
    }
}

/* Keeps the markers above each kept row, and with an `else` its `ite`. Then drops the other rows. */
static void drop_unkept_rows(Graph *graph) {
    uint32_t wanted_depth = 0; /* a marker that is less deep than this has a kept row under it */
    for (uint32_t i = graph->rows.count; i--;) {
        Row *row = &graph->rows.items[i];
        row->is_kept |= row->depth < wanted_depth;
        if (!row->is_kept) continue;
        bool is_middle = !row->version && OP_INFO[row->node->op].payload == PAYLOAD_MARKER && !op_opens(row->node->op);
        wanted_depth = row->depth + is_middle;
    }
    uint32_t count = 0, start = 0;
    for (uint32_t i = 0; i < graph->rows.count; i++) {
        if (i == graph->start) start = count;
        if (graph->rows.items[i].is_kept) graph->rows.items[count++] = graph->rows.items[i];
    }
    graph->rows.count = count;
    graph->start = start;
}

static void place_row(Graph *graph, Row row, BoxId box) {
    if (row.version) {
        graph->version_boxes[row.version] = box;
        return;
    }
    const NodeVersions *versions = &graph->versions->nodes[row.node->id];
    graph->node_boxes[row.node->id] = graph->version_boxes[versions->defined] = box;
    if (op_location(row.node->op) && op_location(row.node->op) != row.node->op)
        map_put(&graph->stores, versions->heap, box);
}

static BoxId draw_row(Graph *graph, Row row) {
    Drawing *drawing = graph->drawing;
    if (!row.version) {
        BoxStyle style = OP_INFO[row.node->op].payload != PAYLOAD_MARKER   ? BOX_CODE
                         : row.node->arg_count || row.node->op == OP_GUARD ? BOX_TEST
                                                                           : BOX_END;
        return draw_statements(drawing, style, 0, row.node, row.node);
    }
    BoxId id = picture_add_box(drawing->picture, row.node ? BOX_MERGE : BOX_END, 0);
    Box *box = box_at(drawing->picture, id);
    if (row.node)
        print_merge(drawing->printer, &box->lines, row.version);
    else
        print_ref(drawing->printer, &box->lines, version_at(graph->versions, row.version)->local, row.version);
    box_end_line(box);
    return id;
}

static void fold_rows(Graph *graph, uint32_t first, uint32_t end) {
    if (first == end) return;
    const Node *from = graph->rows.items[first].node, *to = graph->rows.items[end - 1].node;
    const Node *entry = function_first(graph->drawing->fn);
    BoxId fold = draw_fold(graph->drawing, 0, from ? from : entry, to ? to : entry);
    for (uint32_t i = first; i < end; i++) place_row(graph, graph->rows.items[i], fold);
}

static void draw_window(Graph *graph) {
    const Row *rows = graph->rows.items;
    uint32_t first = graph->start, end = graph->rows.count, least_depth = UINT32_MAX;
    if (!first || !rows[first - 1].node) first = 0;
    if (end - first > graph->drawing->options.box_limit) end = first + graph->drawing->options.box_limit;
    for (uint32_t i = first; i < end; i++)
        if (rows[i].depth < least_depth) least_depth = rows[i].depth;
    fold_rows(graph, 0, first);
    for (uint32_t i = first; i < end; i++) {
        BoxId box = draw_row(graph, rows[i]);
        uint32_t indent = rows[i].depth - least_depth;
        box_at(graph->drawing->picture, box)->indent = indent < DEEPEST_INDENT ? indent : DEEPEST_INDENT;
        place_row(graph, rows[i], box);
    }
    fold_rows(graph, end, graph->rows.count);
}

static void connect(Graph *graph, BoxId from, BoxId to, ArrowStyle style) {
    if (from != to) picture_add_arrow(graph->drawing->picture, (Arrow){from, to, .style = style});
}

static void connect_version(Graph *graph, VersionId version, BoxId user, ArrowStyle style) {
    if (is_wanted(graph, version)) connect(graph, graph->version_boxes[version], user, style);
}

static void draw_arrows(Graph *graph) {
    const Function *fn = graph->drawing->fn;
    FOR_EACH_NODE (node, fn) {
        BoxId box = graph->node_boxes[node->id];
        for (uint32_t i = 0; i < node->arg_count; i++)
            connect_version(graph, version_used(graph->versions, node, i), box, ARROW_USE);
        if (op_location(node->op) == node->op && !graph->drawing->options.only_locals)
            connect(graph, map_get(&graph->stores, graph->versions->nodes[node->id].heap), box, ARROW_HEAP);
    }
    for (VersionId id = 1; id < graph->versions->all.count; id++) {
        const NumberedVersion *version = version_at(graph->versions, id);
        bool is_either = node_at(fn, version->origin)->op == OP_CONTINUE;
        connect_version(graph, version->operands[0], graph->version_boxes[id], ARROW_USE);
        connect_version(graph, version->operands[1], graph->version_boxes[id], is_either ? ARROW_BACK : ARROW_USE);
    }
}

void draw_versions(Drawing *drawing) {
    const Versions *versions = drawing->printer->versions;
    Graph graph = {drawing, versions, .node_boxes = allocate(drawing->fn->node_count, sizeof(BoxId)),
                   .version_boxes = allocate(versions->all.count, sizeof(BoxId))};
    drawing->picture->direction = DIRECTION_LISTING;
    list_rows(&graph);
    drop_unkept_rows(&graph);
    draw_window(&graph);
    if (!graph.rows.count) draw_entry(drawing);
    draw_arrows(&graph);
    VEC_FREE(graph.rows);
    free(graph.node_boxes);
    free(graph.version_boxes);
    map_free(&graph.stores);
}
