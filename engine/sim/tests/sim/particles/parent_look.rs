//! A child takes the size, the angle and the colour that its parent is drawn with.

use crate::harness::{Pair, assert_fills, assert_near};

/// Parents that double their size, turn by 1 radian, and go from red to blue and to half their alpha, in a second.
const PARENTS: &str = "emit.burst = 200
    birth = { life = 1, size = [1, 2], spin = 1 }
    draw = { size = [1, 2], color = ['#f00', '#00f'], alpha = [1, 0.5] }
    [[emitter.child]]
    birth = { life = 9, size = 0.1, angle = 0.25, inherit_look = { size = true, angle = true, color = true } }";

#[test]
fn a_child_keeps_the_look_that_its_parent_had_at_the_childs_birth() {
    // The burst is in the tick at whose end the parents are half a second old.
    let children = Pair::playing(&format!("{PARENTS}\nemit.bursts = [{{ time = 0.49 }}]")).particles_after(70);
    assert_eq!(children.len(), 200);
    assert_fills(children.iter().map(|child| child.sample.scale.x), 0.15, 0.3);
    for sample in children.iter().map(|child| child.sample) {
        assert_near(sample.rotation.z, 0.75, 1e-5);
        assert!(sample.color.abs_diff_eq([0.5, 0.0, 0.5, 0.75].into(), 1e-5), "{}", sample.color);
    }
}

#[test]
fn a_child_that_is_born_at_a_death_takes_the_look_of_the_lifes_very_end() {
    let children = Pair::playing(&format!("{PARENTS}\nemit = {{ when = 'death', burst = 1 }}")).particles_after(70);
    assert_fills(children.iter().map(|child| child.sample.scale.x), 0.2, 0.4);
    assert_eq!(children[0].sample.color, [0.0, 0.0, 1.0, 0.5].into());
}
