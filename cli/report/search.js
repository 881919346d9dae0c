// One search box for every table. A row matches where its text holds each term.

const searchedTables = [];

const WHOLE_ADDRESS = /^(\d+(\.\d+){3}|lid:\d+|(\w+:){5}\w+|(\w+:){7}\w+|[\w:]*::([\w:]*\w))$/;
const NUMBER = /^(\d+|0x[0-9a-f]{1,8})$/;
const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const whole = (pattern) => `(?<![\\w.])${pattern}(?!\\w|[.:][\\w:])`;

// A number, such as a QPN in decimal as NCCL prints it, and a whole address match only themselves.
function wordPattern(word) {
    if (NUMBER.test(word)) return `(?<!(?<!lid):)${whole(Number(word))}`;
    return WHOLE_ADDRESS.test(word) ? `(?<!:)${whole(literal(word))}` : literal(word);
}

// "leaf02 port 3" is one term, so that it does not find leaf02's link to another switch's port 3.
function searchTerms(query) {
    const text = query.toLowerCase().replace(/\blid:?\s*(0x[0-9a-f]+|\d+)\b/g, (_, lid) => `lid:${Number(lid)}`);
    const terms = /(?:(\S+)\s+)?\bport\s+(\d+)(?!\S)|(trap|qp|frame)\s+(0x[0-9a-f]+|\d+)(?!\S)|\S+/g;
    return [...text.matchAll(terms)].map(([word, node, port, noun, number]) => {
        if (noun) return new RegExp(whole(`${noun} ${Number(number)}`));
        if (!port) return new RegExp(wordPattern(word));
        const owner = node ? `${wordPattern(node)}(?!\\d)(?:(?!\\bport \\d).)*` : "";
        return new RegExp(`${owner}${whole(`port ${Number(port)}`)}`);
    });
}

function searchBox() {
    const found = html("p", {class: "found", "aria-live": "polite"});
    const search = () => {
        const terms = searchTerms(input.value);
        const hits = searchedTables.map((table) => [table, table.narrow(terms)]).filter(([, count]) => count > 0);
        found.replaceChildren();
        if (terms.length === 0) return;
        fill(found, {}, hits.length === 0 ? ["No table has a match."]
            : hits.map(([{id, title}, count]) => html("a", {href: `#${id}`}, `${title}: ${FORMATS.count(count)}`)));
    };
    const input = html("input", {
        type: "search", placeholder: "Search: a host, QPN, port or trap", "aria-label": "Search every table", input: search,
        keydown: (event) => event.key === "Enter" && found.querySelector("a")?.click(),
    });
    return [input, found];
}
