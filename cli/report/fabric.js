// The fabric's nodes and links, as tables and for the panel of one node.

const nodeTarget = ({guid}, port) => `#node=${guid}${port ? `/${port}` : ""}`;
const portText = (node, port) => `${node.name} port ${port}`;

function fabricModel(fabric) {
    const nodes = fabric.nodes.map(([name, type, guid, lid, tier]) =>
        ({name, type, guid, lid, tier, neighbours: [], cables: [], shapes: []}));
    for (const [address, place] of fabric.addresses) namedNodes.set(address, nodes[place]);
    const links = fabric.links.map(([from, aPort, to, bPort, rate, state]) => {
        const [a, b] = [nodes[from], nodes[to]];
        const link = {a, b, aPort, bPort, rate, state, parallel: a.neighbours.filter((other) => other === b).length};
        a.neighbours.push(b);
        b.neighbours.push(a);
        a.cables.push(link);
        b.cables.push({a: b, b: a, aPort: bPort, bPort: aPort, rate, state});
        return link;
    });
    const changes = fabric.changes.map(([time, frame, words, ofManager, place, port]) =>
        ({time, frame, words, ofManager, node: nodes[place], port}));
    return {...fabric, nodes, links, changes, incidents: fabric.incidents.map((one, number) => incidentModel(one, number, nodes))};
}

// Each row ends with its link.
function ownTable(title, columns, rows, total = rows.length) {
    return {title, total, rows, columns: Object.entries(columns).map(([heading, unit]) => ({heading, unit, rank: 0}))};
}
const ownTarget = (row) => row.at(-1);

const linkFacts = ({rate, state}) => [state === "down" ? null : rate, state];

function linkTable(title, links) {
    return ownTable(title, {FROM: "text", TO: "text", RATE: "text", STATE: "text"}, links.map((link) =>
        [portText(link.a, link.aPort), portText(link.b, link.bPort), ...linkFacts(link), nodeTarget(link.a, link.aPort)]));
}

function hostTable(nodes) {
    const rows = nodes.filter(({type}) => type !== "switch").sort((a, b) => naturalOrder(a.name, b.name)).flatMap((node) => {
        const row = (...cable) => [...cable, node.lid, node.guid, nodeTarget(node)];
        return node.cables.length === 0 ? [row(node.name, null, null, null)] :
            node.cables.map((link) => row(portText(node, link.aPort), portText(link.b, link.bPort), ...linkFacts(link)));
    });
    return ownTable("Hosts", {HOST: "text", SWITCH: "text", RATE: "text", STATE: "text", LID: "id", GUID: "text"}, rows);
}

function nodeBlocks(fabric, node, port) {
    const cables = node.cables.filter(({aPort}) => !port || aPort === port).sort((a, b) => a.aPort - b.aPort);
    const rows = cables.map((link) => [portText(link.b, link.bPort), link.aPort, ...linkFacts(link), nodeTarget(link.b)]);
    const incidents = fabric.incidents.filter((incident) => involves(incident, node, port));
    const types = {ca: "host adapter"};
    return [
        figureList([["TYPE", types[node.type] ?? node.type], ["GUID", node.guid], ["LID", String(node.lid ?? "?")]]),
        subTable(ownTable("Cabling", {"LEADS TO": "text", "FROM PORT": "id", RATE: "text", STATE: "text"}, rows), ownTarget) ||
            remark("The capture does not show its cabling."),
        subTable(incidentTable(incidents), ownTarget), incidentPlot(fabric, incidents),
        subTable(changeTable(fabric.changes.filter((change) => change.node === node && (!port || change.port === port))), ownTarget),
    ];
}

function fabricBlocks(fabric) {
    if (fabric.node_count + fabric.incident_count + fabric.change_count === 0) return null;
    const {nodes, links} = fabric;
    const block = (key, table) => tableBlock(key, table, {command: "fabric", target: ownTarget});
    const isTrunk = ({a, b}) => a.type === "switch" && b.type === "switch";
    return [
        html("div", {id: "incidents"}, incidentPlot(fabric, fabric.incidents, fabric.changes.filter(({ofManager}) => ofManager))),
        block("incidents", incidentTable(fabric.incidents, fabric.incident_count)),
        block("changes", changeTable(fabric.changes, fabric.change_count)),
        nodes.length > 0 && [html("h3", {}, "Map"), remark(`${counted(fabric.node_count, "node")}, as last seen. Open a node or a link for its details.`)],
        fabric.managers.length > 0 && remark(`Subnet managers: ${fabric.managers.join("; ")}.`),
        fabric.gaps && html("p", {class: "caveat remark"}, `The capture shows only part of the fabric: ${fabric.gaps}.`),
        leftOut(nodes.length, fabric.node_count, "nodes, with their links", "fabric"),
        leftOut(links.length, fabric.link_count, "links", "fabric"),
        leftOut(fabric.managers.length, fabric.manager_count, "subnet managers", "fabric"),
        nodes.length > 0 && fabricMap(fabric),
        block("links", linkTable("Links to look at", links.filter(({state}) => state !== "up"))),
        block("hosts", hostTable(nodes)),
        block("trunks", linkTable("Links between switches", links.filter(isTrunk))),
    ];
}
