// What a link opens: #qp=ID, #pair=FROM/TO, #host=ADDRESS[/PORT], #node=GUID[/PORT] or #incident=N.

const qpTarget = (row) => `#qp=${row.at(-1)}`;
const qpLink = (qp) => html("a", {href: qpTarget(qp.row)}, `${qp.from} \u2192 ${qp.to}`);
const hostLink = (address) => html("a", {href: `#host=${address}`}, hostText(address));
const crumbs = (...links) => html("p", {class: "crumbs"}, links);

// By id. A row begins with its two ends, and ends with its peer's id and its own.
function indexQps({tables, courses, traces, first_troubles}) {
    const end = (address, qpn) => `${hostText(address)} QP ${qpn === null ? "?" : FORMATS.hex(qpn)}`;
    const qps = new Map([...tables.qps.rows, ...tables.linked_qps.rows].map((row) =>
        [row.at(-1), {row, peer: row.at(-2), from: end(row[0], row[1]), to: end(row[2], row[3])}]));
    for (const course of courses) qps.get(course.qp).course = course;
    for (const trace of [...first_troubles, ...traces]) if (qps.has(trace.qp)) qps.get(trace.qp).trace = trace;
    return qps;
}

function figureList(pairs) {
    return html("dl", {}, pairs.map(([term, value, trouble]) =>
        html("div", {class: trouble ? "trouble" : ""}, html("dt", {}, term), html("dd", {}, value))));
}

function rowFigures({columns}, row, known = []) {
    return row ? columns.map((column, index) => [column, row[index]])
        .filter(([column, value]) => !["address", "hex"].includes(column.unit) && !isNothing(column, value) &&
            !known.some(({heading}) => heading === column.heading))
        .map(([column, value]) => [column.heading, cellText(column, value), column.trouble]) : [];
}

// The findings whose links lead here, each with what it says of this subject.
function findingsAbout(isWanted) {
    return [...document.querySelectorAll("#findings li a")].filter(({hash}) => isWanted(hash)).map((link) => {
        const finding = link.closest("article");
        const words = link.nextSibling && link.hash.startsWith("#qp=") ? link.parentNode.textContent : finding.querySelector("p").textContent;
        return html("div", {class: finding.className}, finding.querySelector("h3").cloneNode(true), html("p", {}, words));
    });
}

function courseBlock({from, course}) {
    return course && html("div", {class: "course"}, remark(`Sent by ${from}`),
        course.starts_late && html("p", {class: "left-out"}, `This plot starts late, at ${FORMATS.ns(course.first_ns, 6)}.`),
        timelinePlot(course, `What ${from} sent over time`, 200));
}

function qpPanel({tables, qps, operands}, id) {
    const qp = qps.get(Number(id));
    if (!qp) return ["A queue pair", remark("It was left out, to keep this file small. \"ibscope stats --top 0\" lists it.")];
    const peer = qps.get(qp.peer);
    const ends = [qp, peer].filter(Boolean);
    const [from, , to, peerQpn] = qp.row;
    const further = (table) => rowFigures(table, table.rows.find((row) => row.at(-1) === Number(id)), tables.qps.columns);
    const isFull = ends.some(({trace}) => trace?.whole && !("sampled_from_ns" in trace));
    return [
        `${qp.from} \u2192 ${qp.to}`,
        crumbs(hostLink(from), hostLink(to), html("a", {href: pairTarget([from, to])}, "All QPs of this pair"),
            peer && html("a", {href: qpTarget(peer.row)}, "The other direction")),
        findingsAbout((hash) => ends.some(({row}) => hash === qpTarget(row))),
        figureList([...rowFigures(tables.qps, qp.row), ...further(tables.retries), ...further(tables.congestion)]),
        !isFull && html("p", {class: "command"},
            qp.course ? "To keep this file small, its plot is coarse. For a full one:" : "To keep this file small, it has no plot. For a full one:",
            html("code", {}, `ibscope report -o qp.html --host ${to} --qp ${FORMATS.hex(peerQpn)} ${operands}`)),
        qp.course && [html("h3", {}, "Throughput"), legend(THROUGHPUT_LEGEND), html("div", {class: "pair"}, ends.map(courseBlock))],
        ends.filter(({trace}) => trace).map((end) => [html("h3", {}, `Requests of ${end.from}`), traceBlocks(end.trace, end)]),
    ];
}

// The rows of the traffic's tables that `isWanted` accepts, given the addresses in each.
function trafficTables({tables}, isWanted) {
    const targets = {pairs: pairTarget, qps: qpTarget};
    return ["notices", "pauses", "connections", "requesters", "pairs", "qps"].map((key) => {
        const table = tables[key];
        const rows = table.rows.filter((row) => isWanted(rowAddresses(table.columns, row)));
        return rows.length > 0 && [subTable({...table, rows}, targets[key]), table.rows.length < table.total &&
            html("p", {class: "left-out"}, "There may be more among the rows that this file leaves out.")];
    });
}

function pairPanel(report, from, to) {
    return [`${hostText(from)} and ${hostText(to)}`, crumbs(hostLink(from), hostLink(to)),
        trafficTables(report, ([a, b]) => (a === from && b === to) || (a === to && b === from))];
}

function nodePanel(report, guid, port) {
    const node = report.fabric.nodes.find((one) => one.guid === guid);
    if (!node) return [guid, remark("This file does not hold that node. \"ibscope fabric\" lists them all.")];
    const isOwn = (address) => namedNodes.get(address) === node;
    const leadsHere = (hash) => {
        const [, kind, who, number] = hash.split(/[#=/]/);
        return (kind === "node" ? who === guid : isOwn(who)) && (!port || !number || number === port);
    };
    return [port ? `${node.name} port ${port}` : node.name,
        port && crumbs(html("a", {href: nodeTarget(node)}, `All of ${node.name}`)), findingsAbout(leadsHere),
        nodeBlocks(report.fabric, node, port && Number(port)), trafficTables(report, (addresses) => addresses.some(isOwn))];
}

function hostPanel(report, address, port) {
    if (namedNodes.has(address)) return nodePanel(report, namedNodes.get(address).guid, port);
    return [address, remark("The capture does not show its switch and port."),
        findingsAbout((hash) => hash.split("/")[0] === `#host=${address}`),
        trafficTables(report, (addresses) => addresses.includes(address))];
}

// The address bar says what is open, so that Back works and a link can be passed on.
function enablePanels(report) {
    const panels = new Map([["qp", qpPanel], ["pair", pairPanel], ["host", hostPanel], ["node", nodePanel],
        ["incident", incidentPanel]]);
    const wanted = () => {
        const [, kind, ...operands] = location.hash.split(/[#=/]/);
        return panels.has(kind) && (() => panels.get(kind)(report, ...operands));
    };
    const dialog = html("dialog", {
        "aria-labelledby": "panel-title", click: ({target}) => target === dialog && dialog.close(),
        close: () => !dialog.open && wanted() && location.replace("#-"),
    });
    const follow = () => {
        if (!wanted()) return dialog.close();
        const [title, ...content] = wanted()();
        const close = html("button", {click: () => dialog.close()}, "Close");
        dialog.replaceChildren(html("div", {}, html("header", {}, html("h2", {id: "panel-title"}, title), close), content));
        if (!dialog.open) dialog.showModal();
        close.focus();
        dialog.scrollTop = 0;
    };
    document.body.append(dialog);
    addEventListener("hashchange", follow);
    follow();
}
