// Tables that sort at a click on a heading, and whose rows lead to what they are about.

const FIRST_ROWS = 15;
const FURTHER_ROWS = 200;
const USUAL_RANK = 8;
const PAPER_WIDTH = 1000; // in pixels, of A4 or Letter on its side
const QUANTITIES = ["count", "bytes", "ns", "rate", "real"];

const isQuantity = (column) => QUANTITIES.includes(column.unit);
const isNothing = (column, value) => value === null || value === "" || (value === 0 && isQuantity(column));

function cellText(column, value) {
    if (value === null) return column.unit === "hex" ? "?" : "\u2013";
    return value === 0 && isQuantity(column) ? "0" : FORMATS[column.unit](value);
}

function tableCell(column, value, href) {
    const tone = isNothing(column, value) ? "nothing" : column.trouble ? "trouble" : "";
    const text = cellText(column, value);
    return html("td", {class: `${column.unit} ${tone}`}, href ? html("a", {href}, text) : text);
}

const usefulColumns = ({columns, rows}) => columns.map((column, index) => ({...column, index}))
    .filter((column) => column.always || rows.some((row) => !isNothing(column, row[column.index])));

const ADDRESS_IN_TEXT = /\b(lid:\d+|\d+(\.\d+){3}|[0-9a-f]{4}:[0-9a-f:]*:[0-9a-f]+)\b/g;

const rowAddresses = (columns, row) => columns.flatMap(({unit}, index) =>
    unit === "address" ? row[index] ?? [] : unit === "text" && String(row[index]).match(ADDRESS_IN_TEXT) || []);

// A trap is about the last address that it names, unless that is a multicast group's.
function hostTarget(columns, row) {
    const address = rowAddresses(columns, row).findLast((one) => !/^ff..:/.test(one));
    return address && `#host=${address}`;
}

// What a search looks at: a line for each cell but the quantities, with "trap 128" for 128 under TRAP.
function rowText(columns, row) {
    return columns.filter((column) => !isQuantity(column) && row[column.index] !== null).map((column) => {
        const value = row[column.index];
        if (column.unit === "hex") return `${column.heading} ${value} ${cellText(column, value)}`;
        if (column.unit !== "id") return cellText(column, value);
        return `${column.heading}${column.heading === "LID" ? ":" : " "}${value}`;
    }).join("\n").toLowerCase();
}

function rowOrder({index}, descending) {
    return (a, b) => {
        if (a[index] === null || b[index] === null) return (a[index] === null) - (b[index] === null);
        const order = typeof a[index] === "string" ? naturalOrder(a[index], b[index]) : a[index] - b[index];
        return descending ? -order : order;
    };
}

class Table {
    constructor(data, target = (row) => hostTarget(data.columns, row)) {
        Object.assign(this, {target, title: data.title, rows: data.rows, matching: data.rows, columns: usefulColumns(data)});
        this.state = {sorted: null, descending: false, limit: FIRST_ROWS, wide: false};
        this.body = html("div", {click: ({target: cell}) => cell.tagName === "TD" && getSelection().isCollapsed &&
            cell.parentNode.querySelector("a")?.click()});
        this.draw();
    }

    change(state) {
        Object.assign(this.state, state);
        this.draw();
    }

    // Returns how many rows match.
    narrow(terms) {
        this.texts ??= this.rows.map((row) => rowText(this.columns, row));
        this.matching = this.rows.filter((_, index) => terms.every((term) => term.test(this.texts[index])));
        this.draw();
        return this.matching.length;
    }

    controls() {
        const wide = html("input", {type: "checkbox", change: () => this.change({wide: wide.checked})});
        return this.columns.some((column) => column.rank > USUAL_RANK) &&
            html("div", {class: "controls"}, html("label", {}, wide, " All columns"));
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

    table(rows, limit) {
        const {sorted, descending, wide} = this.state;
        const columns = this.columns.filter((column) => wide || column.rank <= USUAL_RANK);
        const lines = (sorted ? [...rows].sort(rowOrder(sorted, descending)) : rows).slice(0, limit).map((row) =>
            html("tr", {}, columns.map((column, place) => tableCell(column, row[column.index], place === 0 && this.target(row)))));
        return html("table", {}, html("thead", {}, html("tr", {}, columns.map((column) => this.heading(column)))),
            html("tbody", {}, lines));
    }

    draw() {
        const {limit} = this.state;
        const further = this.matching.length - limit;
        const more = () => {
            this.change({limit: limit + FURTHER_ROWS});
            (this.body.querySelector(`tbody tr:nth-child(${limit + 1}) a`) ?? this.body.querySelector(".more"))?.focus();
        };
        this.body.replaceChildren();
        fill(this.body, {}, [
            this.matching.length ? html("div", {class: "scroller"}, this.table(this.matching, limit)) : remark("No row matches."),
            further > 0 && html("button", {class: "more", click: more}, `Show more (${counted(further, "further row")})`),
        ]);
    }

    // Paper neither scrolls nor searches.
    drawForPaper() {
        const table = this.table(this.rows, Infinity);
        this.body.replaceChildren(table);
        table.style.zoom = Math.min(PAPER_WIDTH / table.offsetWidth, 1);
    }
}

// `target(row)` is the link that a row follows.
function tableBlock(key, data, {titled = true, command = "stats --top 0", target} = {}) {
    if (data.total === 0) return null;
    const table = Object.assign(new Table(data, target), {id: `table-${key}`});
    searchedTables.push(table);
    return html("div", {id: table.id, class: "table"}, titled && html("h3", {}, data.title), remark(data.remark),
        leftOut(data.rows.length, data.total, "rows", command), table.controls(), table.body);
}

// For a panel, where the search does not reach.
function subTable(data, target) {
    const table = new Table(data, target);
    return data.rows.length > 0 && html("div", {class: "table"}, html("h3", {}, data.title), table.controls(), table.body);
}
