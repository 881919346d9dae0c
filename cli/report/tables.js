// Tables that sort at a click on a heading, and narrow as one types.

const FIRST_ROWS = 15;
const FURTHER_ROWS = 200;
const USUAL_RANK = 8;
const QUANTITIES = ["count", "bytes", "ns", "rate", "real"];

const isQuantity = (column) => QUANTITIES.includes(column.unit);
const isNothing = (column, value) => value === null || value === "" || (value === 0 && isQuantity(column));

function cellText(column, value) {
    if (value === null) return column.unit === "hex" ? "?" : "\u2013";
    return value === 0 && isQuantity(column) ? "0" : FORMATS[column.unit](value);
}

function tableCell(column, value) {
    const tone = isNothing(column, value) ? "nothing" : column.trouble ? "trouble" : "";
    return html("td", {class: `${column.unit} ${tone}`}, cellText(column, value));
}

// A QPN is found in decimal too, as NCCL and the kernel print it. A number matches only in whole.
function rowMatches(columns, row, words) {
    return words.every((word) => columns.some(({unit, index}) => {
        if (row[index] === null) return false;
        if (unit === "hex" || unit === "id") return Number(word) === row[index];
        return unit === "text" && !/^\d+$/.test(word) && row[index].toLowerCase().includes(word);
    }));
}

function rowOrder({index}, descending) {
    return (a, b) => {
        if (a[index] === null || b[index] === null) return (a[index] === null) - (b[index] === null);
        const order = typeof a[index] === "string" ? naturalOrder(a[index], b[index]) : a[index] - b[index];
        return descending ? -order : order;
    };
}

class Table {
    constructor(data) {
        this.rows = data.rows;
        this.columns = data.columns.map((column, index) => ({...column, index}))
            .filter((column) => column.always || data.rows.some((row) => !isNothing(column, row[column.index])));
        this.state = {words: [], sorted: null, descending: false, limit: FIRST_ROWS, wide: false};
        this.body = html("div", {});
        this.draw();
    }

    change(state) {
        Object.assign(this.state, state);
        this.draw();
    }

    controls() {
        const search = html("input", {
            type: "search", placeholder: "Search: an address, a QPN, a word", "aria-label": "Search the table",
            input: () => this.change({words: search.value.toLowerCase().split(/\s+/).filter(Boolean)}),
        });
        const wide = html("input", {type: "checkbox", change: () => this.change({wide: wide.checked})});
        const hasMore = this.columns.some((column) => column.rank > USUAL_RANK);
        return (hasMore || this.rows.length > FIRST_ROWS) &&
            html("div", {class: "controls"}, search, hasMore && html("label", {}, wide, " All columns"));
    }

    heading(column) {
        const {sorted, descending} = this.state;
        const sort = () => {
            this.change({sorted: column, descending: sorted === column ? !descending : isQuantity(column)});
            this.body.querySelector("[aria-sort] button").focus();
        };
        const order = sorted === column && {"aria-sort": descending ? "descending" : "ascending"};
        return html("th", {class: column.unit, scope: "col", ...order},
            html("button", {title: column.name ?? "", click: sort}, column.heading));
    }

    draw() {
        const {words, sorted, descending, limit, wide} = this.state;
        const columns = this.columns.filter((column) => wide || column.rank <= USUAL_RANK);
        const rows = this.rows.filter((row) => rowMatches(this.columns, row, words));
        if (sorted) rows.sort(rowOrder(sorted, descending));
        const lines = rows.slice(0, limit).map((row) =>
            html("tr", {}, columns.map((column) => tableCell(column, row[column.index]))));
        this.body.replaceChildren();
        fill(this.body, {}, [
            html("div", {class: "scroller"}, html("table", {},
                html("thead", {}, html("tr", {}, columns.map((column) => this.heading(column)))),
                html("tbody", {}, lines))),
            rows.length === 0 && remark("No row matches."),
            rows.length > limit && html("button", {class: "more", click: () => this.change({limit: limit + FURTHER_ROWS})},
                `Show more (${counted(rows.length - limit, "further row")})`),
        ]);
    }
}

function tableBlock(key, data, {titled = true, command = "stats --top 0"} = {}) {
    if (data.total === 0) return null;
    const table = new Table(data);
    return html("div", {id: `table-${key}`}, titled && html("h3", {}, data.title), remark(data.remark),
        leftOut(data.rows.length, data.total, "rows", command), table.controls(), table.body);
}
