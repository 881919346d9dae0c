// The totals of each pair of hosts as a heat map: a row for each sender, and a column for each receiver.

const HEAT_MAP = {fewHosts: 16, mostHosts: 64};

const pairTarget = ([from, to]) => `#pair=${from}/${to}`;

// Among many hosts, those with only zeros go first, and then those with the least figures.
function heatMapHosts(rows, side, {index}) {
    const hostsOf = (some) => [...new Set(some.map((row) => row[side]))];
    const all = hostsOf(rows);
    const hosts = all.length > HEAT_MAP.fewHosts ? hostsOf(rows.filter((row) => row[index])) : all;
    return [hosts.slice(0, HEAT_MAP.mostHosts).sort((a, b) => naturalOrder(hostText(a), hostText(b))), all.length];
}

// The map is one stop for the Tab key, and the arrows move within it.
function moveInHeatMap(event) {
    const step = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]}[event.key];
    if (!step) return;
    event.preventDefault();
    const cell = event.target.closest("td");
    const next = event.currentTarget.rows[cell.parentNode.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
    (next?.querySelector("a") ?? (next?.tagName === "TD" ? next : null))?.focus();
}

function heatGrid(pairs, column) {
    const rows = [...pairs].sort((a, b) => b[column.index] - a[column.index]);
    const [[senders, allSenders], [receivers, allReceivers]] = [0, 1].map((side) => heatMapHosts(rows, side, column));
    const byPair = new Map(rows.map((row) => [pairTarget(row), row]));
    const most = rows[0][column.index];
    const readout = html("p", {class: "readout"});
    const cell = (from, to) => {
        const row = byPair.get(pairTarget([from, to]));
        if (!row) return html("td", {tabindex: -1});
        const value = row[column.index];
        return html("td", {}, html("a", {
            href: pairTarget(row), tabindex: row === rows[0] ? 0 : -1, style: `--heat: ${value ? 15 + 85 * value / most : 0}%`,
            "aria-label": `${hostText(from)} \u2192 ${hostText(to)}: ${column.heading} ${cellText(column, value)}`,
        }));
    };
    const tell = ({target}) => { readout.textContent = target.getAttribute("aria-label") ?? ""; };
    const heading = (scope, host) => html("th", {scope}, html("span", {}, shortened(hostText(host), 28)));
    return [
        html("p", {class: "legend"}, "0", html("i", {class: "ramp"}), cellText(column, most)),
        html("div", {class: "scroller"}, html("table", {class: "heat", keydown: moveInHeatMap, pointerover: tell, focusin: tell},
            html("tr", {}, html("th", {}, "From \u2193 to \u2192"), receivers.map((host) => heading("col", host))),
            senders.map((from) => html("tr", {}, heading("row", from), receivers.map((to) => cell(from, to)))))),
        readout,
        (senders.length < allSenders || receivers.length < allReceivers) && remark(
            `The map shows the ${senders.length} of ${allSenders} senders and ${receivers.length} of ${allReceivers} ` +
            "receivers with the greatest figures."),
    ];
}

function heatMap(pairs) {
    const columns = usefulColumns(pairs).filter((column) => isQuantity(column) && pairs.rows.some((row) => row[column.index]));
    if (columns.length === 0) return null;
    const first = columns.find(({trouble}) => trouble) ?? columns.find(({unit}) => unit === "bytes") ?? columns[0];
    const body = html("div", {});
    const draw = () => {
        const column = columns[choice.selectedIndex];
        body.replaceChildren();
        fill(body, {class: column.trouble ? "tone-resent" : "tone-data"}, heatGrid(pairs.rows, column));
    };
    const choice = html("select", {change: draw}, columns.map(({heading}) => html("option", {}, heading)));
    choice.selectedIndex = columns.indexOf(first);
    draw();
    return html("div", {id: "heat-map"}, html("h3", {}, html("label", {}, "Heat map of ", choice)), body);
}

const pairBlocks = (pairs) => pairs.rows.length > 0 &&
    [tableBlock("pairs", pairs, {titled: false, command: "stats --by host --top 0", target: pairTarget}), heatMap(pairs)];
