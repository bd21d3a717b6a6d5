//! Layered graph layout with dagre: places boxes in rows, and routes the arrows between them.

use dagre::{Align, EdgeLabel, LayoutOptions, NodeLabel, graph::Graph, layout::types::LabelPos};
use foldhash::HashMap;

/// An x and a y, or a width and a height, in pixels.
pub(super) type Pair = [f64; 2];

const MARGIN: f64 = 14.0;
/// A width that fits the page's panel.
const NARROW: f64 = 900.0;

pub(super) struct Layout {
    pub size: Pair,
    /// The centre of each box.
    pub centres: Vec<Pair>,
    pub routes: Vec<Route>,
}

pub(super) struct Route {
    /// The points where the arrow enters and leaves each row that it crosses. Each pair has one x.
    pub runs: Vec<[Pair; 2]>,
    /// The centre of its label, if it has one.
    pub label: Option<Pair>,
}

impl Layout {
    /// Each arrow comes as its two boxes and the size of its label. They may form cycles.
    pub fn new(sizes: &[Pair], arrows: &[([usize; 2], Pair)]) -> Self {
        // The balanced layout looks best, but makes a staircase of a chain that has inputs from the side.
        let balanced = Self::aligned(sizes, arrows, None);
        if balanced.size[0] <= NARROW {
            return balanced;
        }
        let others = [Align::UL, Align::UR].map(|align| Self::aligned(sizes, arrows, Some(align)));
        others
            .into_iter()
            .fold(balanced, |best, other| if other.size[0] < best.size[0] { other } else { best })
    }

    fn aligned(sizes: &[Pair], arrows: &[([usize; 2], Pair)], align: Option<Align>) -> Self {
        let graph = run_dagre(sizes, arrows, align);
        let centre = |node: usize| {
            let label = graph.node(&id(node)).expect("dagre keeps its nodes");
            [label.x, label.y].map(Option::unwrap_or_default)
        };
        let centres: Vec<_> = (0..sizes.len()).map(centre).collect();
        let edge =
            |[from, to]: [usize; 2]| graph.edge(&id(from), &id(to), None).expect("dagre keeps its edges");
        let label = |ends| edge(ends).x.zip(edge(ends).y).map(Pair::from);

        // dagre gives the middles of rows. Arrows go straight through a row, to miss its tall boxes.
        let labels = arrows.iter().filter_map(|&(ends, size)| Some((label(ends)?, size)));
        let (mut rows, mut size) = (HashMap::<i64, f64>::default(), [2.0 * MARGIN; 2]);
        for ([x, y], [width, height]) in centres.iter().copied().zip(sizes.iter().copied()).chain(labels) {
            let reach = rows.entry(y.round() as i64).or_default();
            *reach = reach.max(height / 2.0);
            size = [size[0].max(x + width / 2.0 + MARGIN), size[1].max(y + height / 2.0 + MARGIN)];
        }
        let reach = |y: f64| rows.get(&(y.round() as i64)).copied().unwrap_or(0.0);

        let route = |&(ends @ [from, to], _): &([usize; 2], Pair)| {
            let points = &edge(ends).points;
            let inner: Vec<_> =
                points.iter().take(points.len().max(1) - 1).skip(1).map(|at| [at.x, at.y]).collect();
            let down = (centres[to][1] - centres[from][1]).signum();
            // From the side of a box to the side of its row, leaning towards where the arrow goes.
            let stub = |node: usize, towards: Option<&Pair>, way: f64| {
                let ([x, y], [width, height]) = (centres[node], sizes[node]);
                let room = (width / 2.0 - MARGIN).max(0.0);
                let x = x + towards.map_or(0.0, |at| ((at[0] - x) / 2.0).clamp(-room, room));
                [[x, y + way * height / 2.0], [x, y + way * reach(y)]]
            };
            let [tip, approach] = stub(to, inner.last(), -down);
            let mut runs = vec![stub(from, inner.first(), down)];
            runs.extend(inner.iter().map(|&[x, y]| [[x, y - down * reach(y)], [x, y + down * reach(y)]]));
            runs.push([approach, tip]);
            Route { runs, label: label(ends) }
        };
        let routes = arrows.iter().map(route).collect();
        Self { size, centres, routes }.around_routes()
    }

    /// Grows the layout to hold its routes. dagre's margins count only boxes and labels.
    fn around_routes(mut self) -> Self {
        let xs = || self.routes.iter().flat_map(|route| &route.runs).map(|[[x, _], _]| *x);
        let shift = MARGIN - xs().fold(MARGIN, f64::min);
        self.size[0] = self.size[0].max(xs().fold(0.0, f64::max) + MARGIN) + shift;
        let routes = self.routes.iter_mut();
        let points =
            routes.flat_map(|route| route.runs.as_flattened_mut().iter_mut().chain(&mut route.label));
        points.chain(&mut self.centres).for_each(|point| point[0] += shift);
        self
    }
}

fn run_dagre(
    sizes: &[Pair],
    arrows: &[([usize; 2], Pair)],
    align: Option<Align>,
) -> Graph<NodeLabel, EdgeLabel> {
    // dagre names the edges that it reverses to break a cycle, which only a multigraph allows.
    let mut graph =
        Graph::with_options(dagre::graph::GraphOptions { directed: true, multigraph: true, compound: false });
    for (node, &[width, height]) in sizes.iter().enumerate() {
        graph.set_node(id(node), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for &([from, to], [width, height]) in arrows {
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(id(from), id(to), Some(label), None);
    }
    let options = LayoutOptions {
        align,
        nodesep: 22.0,
        edgesep: 12.0,
        ranksep: 36.0,
        marginx: MARGIN,
        marginy: MARGIN,
        tie_keep_first: true,
        ..LayoutOptions::default()
    };
    if !sizes.is_empty() {
        dagre::layout(&mut graph, Some(options));
    }
    graph
}

fn id(node: usize) -> String {
    format!("{node:04}")
}
