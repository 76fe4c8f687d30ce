//! Comments from a review, on their way to a real agent.

use super::rig::Rig;
use crate::review::reviewing;

#[test]
fn real_claude_gets_comments_that_outlasted_a_quit_as_one_message() {
    let Some(mut rig) = Rig::new("claude") else {
        return;
    };
    rig.billing
        .save("price.py", "rate = 0.2\ntotal = net * rate\n");
    rig.setup("--install");
    rig.start("--permission-mode default");
    rig.sees("for shortcuts");

    let mut cockpit = reviewing(&rig.repo, "billing");
    cockpit
        .press("]cName this number\r")
        .sees("┃ Name this number");
    cockpit
        .press("GcThat is only the tax\r")
        .sees("┃ That is only the tax");
    cockpit.press("q").sees("Branches");
    cockpit
        .press("q")
        .sees("2 drafts not sent")
        .press("y")
        .exits(0);

    let mut cockpit = reviewing(&rig.repo, "billing");
    cockpit.press("S").sees("Send 2 comments");
    cockpit.press("\r").sees("Paste it into its pane?");
    cockpit.press("n").stops_seeing("┃ Name this number");

    rig.types("play:prose")
        .model_is_sent("play:prose", "Name this number");
    let message = "price.py:1\\n> rate = 0.2\\nName this number\\n\\n\
                   price.py:2\\n> total = net * rate\\nThat is only the tax";
    let requests = rig.requests();
    let request = requests
        .iter()
        .rfind(|it| it.contains("Name this number"))
        .unwrap();
    assert_eq!(request.matches(message).count(), 1, "{request}");
}
