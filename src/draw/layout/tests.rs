use super::*;

#[test]
fn boxes_never_overlap_and_arrows_join_their_own() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let sizes: Vec<Point> =
            (0..random.usize(1..25)).map(|_| [20.0 + 150.0 * random.f64(), 20.0 + 60.0 * random.f64()]).collect();
        let mut edges: Vec<_> =
            (0..random.usize(..40)).map(|_| (random.usize(..sizes.len()), random.usize(..sizes.len()))).collect();
        edges.retain(|(from, to)| from != to);
        let Layout { size, centres, routes } = arrange(&sizes, &edges);
        let is_within = |point: Point, node: usize, room: Point| {
            (0..2)
                .all(|axis| (point[axis] - centres[node][axis]).abs() <= (sizes[node][axis] + room[axis]) / 2.0 + 1e-6)
        };
        for node in 0..sizes.len() {
            assert!((0..2).all(|axis| (0.0..=size[axis]).contains(&centres[node][axis])));
            assert!((0..node).all(|other| !is_within(centres[other], node, sizes[other])));
        }
        for (route, &(from, to)) in routes.iter().zip(&edges) {
            assert!(is_within(route[0], from, [0.0; 2]) && is_within(route[route.len() - 1], to, [0.0; 2]));
        }
    }
}

#[test]
fn a_tree_has_no_crossing() {
    let edges: Vec<_> = (1..40).map(|child| (child * 7 % 40, (child - 1) / 3 * 7 % 40)).collect();
    let routes = arrange(&[[50.0, 20.0]; 40], &edges).routes;
    for (a, b) in routes.iter().flat_map(|a| routes.iter().map(move |b| (a, b))).filter(|(a, b)| a[1][1] == b[1][1]) {
        assert_eq!(a[1][0] < b[1][0], a[2][0] < b[2][0]);
    }
}
