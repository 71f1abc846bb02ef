//! Each probe shows where a missing effect was lost.

use emberline_proto::v1::{Ground, SetParameter, Spawn};
use emberline_viewer::{Findings, Probes, Renderer, Scene};
use glam::{DVec3, Vec4};

use crate::{CAMERA, Studio, scene_on, terrain_of};

const SQUARE: &str = "[[emitter]]\nemit.burst = 1\nbirth = { life = 9, size = 1 }\ndraw = { texture = 'solid', unlit = true, color = '#0f0' }";

fn probed(studio: &mut Studio, probes: Probes) -> [([u8; 4], Findings); 2] {
    studio.paths.iter_mut().for_each(|(renderer, _)| renderer.set_probes(probes));
    let pixels = studio.draw(&scene_on(Vec4::W), 0.0).map(|(picture, _)| picture.get_pixel(4, 4).0);
    let [gpu, lane] = studio.paths.each_mut().map(|(renderer, replica)| renderer.findings(replica, &CAMERA).unwrap());
    [(pixels[0], gpu), (pixels[1], lane)]
}

fn squares(places: &[[f64; 3]]) -> Studio {
    let mut studio = Studio::with(SQUARE, [9, 9]);
    (1..).zip(places).for_each(|(id, &place)| studio.send(Spawn::new(id, "test", place)));
    studio.run(1);
    studio
}

#[test]
fn flat_shows_what_is_transparent_and_no_depth_what_is_behind_the_ground() {
    let mut studio = squares(&[[0.0, 0.0, -5.0]]);
    studio.send(SetParameter { id: 1, name: "opacity".into(), value: 0.0 });
    studio.run(1);
    assert_eq!(probed(&mut studio, Probes::default()), [(); 2].map(|()| ([0, 0, 0, 255], Findings::default())));
    assert_eq!(
        probed(&mut studio, Probes { flat: true, ..Probes::default() }).map(|(pixel, _)| pixel),
        [[255, 0, 255, 255]; 2]
    );

    let mut studio = squares(&[[0.0, 0.0, -5.0]]);
    studio.send(Ground::at(None));
    studio.send(terrain_of(DVec3::NEG_Z * 3.0, |_, z| -z));
    studio.run(1);
    for no_depth in [false, true] {
        assert_eq!(
            probed(&mut studio, Probes { no_depth, ..Probes::default() }).map(|(pixel, _)| pixel == [0, 255, 0, 255]),
            [no_depth; 2]
        );
    }
}

#[test]
fn the_trace_lists_each_item_in_order_and_the_dump_its_vertices_in_the_world() {
    let mut studio = squares(&[[0.0, 0.0, -5.0], [3.0, 0.0, -9.0]]);
    let [_, (_, found)] = probed(&mut studio, Probes { trace: true, depth_dump: true, ..Probes::default() });
    let (trace, dump) = (found.trace.unwrap(), found.depth_dump.unwrap());
    assert_eq!((trace.recorded, trace.merged, trace.submitted), (2, 1, 1));
    let items: Vec<_> =
        trace.items.iter().map(|item| (&*item.producer, item.owner, item.anchor, item.key, item.indices)).collect();
    assert_eq!(
        items,
        [
            ("test/0", Some(2), [3.0, 0.0, -9.0], 1.0 - 9.0, [0, 6]),
            ("test/0", Some(1), [0.0, 0.0, -5.0], 1.0 - 5.0, [6, 12])
        ]
    );
    assert_eq!((dump[0].vertices[0].position, dump[0].vertices[0].depth), ([2.0, 1.0, -9.0], 9.0));
}

#[test]
fn the_census_counts_each_family_and_says_why_a_source_is_hidden() {
    let mut studio = squares(&[[0.0, 0.0, -5.0], [0.0, 0.0, 5.0], [0.0, 0.0, -7.0]]);
    studio.send(SetParameter { id: 3, name: "opacity".into(), value: 0.0 });
    studio.run(1);
    let probes = Probes { census: true, ..Probes::default() };
    let [(_, found), _] = probed(&mut studio, probes);
    let count = &found.census.unwrap()["particles"];
    assert_eq!((count.live, count.drawn, &count.hidden), (3, 1, &[("behind-camera", 1), ("transparent", 1)].into()));

    let (mut bare, replica) =
        (Renderer::new(&crate::GPU, emberline_viewer::Offscreen::FORMAT, Default::default()), &studio.paths[0].1);
    bare.set_probes(probes);
    let camera = Scene::of(replica, CAMERA).camera;
    assert_eq!(
        bare.findings(replica, &camera).unwrap().census.unwrap()["particles"].hidden,
        [("texture-missing", 3)].into()
    );
}
