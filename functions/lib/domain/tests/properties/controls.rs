//! What an upgrade that brings a new tool does to a key that was stored before it.

use proptest::{prelude::*, sample::select};
use serde_json::json;
use sheaf_domain::{
    key::Controls,
    tool::{Mode, Preset, Tool},
};

use crate::seeded;

fn adjustable_tool() -> impl Strategy<Value = Tool> {
    select(
        Tool::all()
            .filter(|tool| tool.is_adjustable())
            .collect::<Vec<_>>(),
    )
}

fn controls() -> impl Strategy<Value = Controls> {
    let preset = select(vec![Preset::Guided, Preset::Interactive, Preset::ReadOnly]);
    let mode = select(vec![Mode::Off, Mode::Ask, Mode::Automatic]);
    (
        preset,
        prop::collection::vec((adjustable_tool(), mode), 0..4),
    )
        .prop_map(|(preset, modes)| Controls::new(preset, modes))
}

/// The same controls, as a release without this tool would have stored them.
fn stored_before(new: Tool, controls: &Controls) -> Controls {
    let mut stored = json!(controls);
    stored["known"] = json!(Tool::all().filter(|&tool| tool != new).collect::<Vec<_>>());
    serde_json::from_value(stored).unwrap()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_new_tool_gives_an_old_key_no_new_power(set in controls(), new in adjustable_tool()) {
        let old = stored_before(new, &set);
        let others: Vec<_> = set.modes().filter(|&(tool, _)| tool != new).collect();
        let some_reading_is = |wanted| others.iter().any(|&(tool, mode)| tool.only_reads() && mode == wanted);
        let expected = if !new.only_reads() || some_reading_is(Mode::Off) {
            Mode::Off
        } else if some_reading_is(Mode::Ask) {
            Mode::Ask
        } else {
            Mode::Automatic
        };
        prop_assert_eq!(old.mode(new), expected);
        for (tool, mode) in others {
            prop_assert_eq!(old.mode(tool), mode);
        }
    }
}
