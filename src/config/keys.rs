//! The one table of keys. Dispatch, the footer, the help and `docs/cockpit.md` all come from it.

/// A heading of the help. The keys of dialogs may repeat those of the other groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Act,
    Move,
    Look,
    Review,
    Dialog,
}

/// Where a key is pressed. One key may serve one action in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyContext {
    Panes,
    Review,
    Dialog,
}

impl Group {
    fn context(self) -> KeyContext {
        match self {
            Self::Act | Self::Move | Self::Look => KeyContext::Panes,
            Self::Review => KeyContext::Review,
            Self::Dialog => KeyContext::Dialog,
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Act => "Act",
            Self::Move => "Move",
            Self::Look => "Look",
            Self::Review => "In a review",
            Self::Dialog => "In a dialog",
        }
    }
}

pub struct Binding {
    pub action: Action,
    pub group: Group,
    /// Its name under `[keys]`.
    pub name: &'static str,
    pub(super) defaults: &'static str,
    /// A word or two for the footer.
    pub brief: &'static str,
    pub description: &'static str,
}

macro_rules! bindings {
    ($($group:ident { $($action:ident $name:literal $defaults:literal $brief:literal $description:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action {
            $($($action,)*)*
        }

        /// In the order of [`Action`].
        pub const BINDINGS: &[Binding] = &[$($(Binding {
            action: Action::$action,
            group: Group::$group,
            name: $name,
            defaults: $defaults,
            brief: $brief,
            description: $description,
        },)*)*];
    };
}

bindings! {
    Act {
        Open          "open"           "enter"           "open"       "Answer a question, review a branch, or open the row's detail",
        Answer        "answer"         "a"               "answer"     "Answer the selected question or prompt",
        Ask           "ask"            "n"               "ask"        "Ask a new question",
        Tell          "tell"           "c"               "tell"       "Send a message to the checkout's agent",
        Terminal      "terminal"       "t"               "terminal"   "Go to the agent's pane in tmux",
        Start         "start"          "s"               "start"      "Start a task",
        Finish        "finish"         "f"               "finish"     "Finish the task",
        Verify        "verify"         "v"               "verify"     "Run the verify command",
        VerifyWith    "verify_with"    "V"               "verify"     "Verify with another command",
        Accept        "accept"         "A"               "accept"     "Accept what waits for you, or what the selected done question lists",
        Land          "land"           "m"               "land"       "Land the current checkout's work on the trunk",
        Remove        "remove"         "d"               "remove"     "Remove the selected branch, worktree or draft",
        Sweep         "sweep"          "D"               "clean up"   "Remove all that has landed",
        Switch        "switch"         "w"               "switch"     "Make the selected row's checkout the current one",
        Edit          "edit"           "e"               "edit"       "Open the row's file at its line",
        Browse        "browse"         "o"               "browser"    "Open the pull request in the browser",
        Copy          "copy"           "y"               "copy"       "Copy the row's text, address or next command",
        Reread        "reread"         "r"               "reread"     "Read everything again",
        Fetch         "fetch"          "R"               "fetch"      "Run git fetch and read the pull requests",
        Shell         "shell"          "!"               "shell"      "Open your shell in the current checkout",
        Back          "back"           "esc"             "back"       "Clear the filter, unzoom, or stop the run",
        Suspend       "suspend"        "ctrl-z"          "suspend"    "Suspend to the shell",
        Quit          "quit"           "q ctrl-c"        "quit"       "Quit",
    }
    Move {
        Questions     "questions"      "1"               "questions"  "Focus Questions",
        Done          "done"           "2"               "done"       "Focus Done",
        Branches      "branches"       "3"               "branches"   "Focus Branches",
        Backlog       "backlog"        "4"               "backlog"    "Focus Backlog",
        NextPane      "next_pane"      "tab l right"     "pane"       "Focus the next pane",
        PreviousPane  "previous_pane"  "shift-tab h left" "pane"      "Focus the previous pane",
        Down          "down"           "j down"          "down"       "Down a row",
        Up            "up"             "k up"            "up"         "Up a row",
        PageDown      "page_down"      "ctrl-d pagedown" "more"       "Down half a page",
        PageUp        "page_up"        "ctrl-u pageup"   "back"       "Up half a page",
        First         "first"          "g home"          "first"      "To the first row",
        Last          "last"           "G end"           "last"       "To the last row",
    }
    Look {
        Filter        "filter"         "/"               "filter"     "Filter the pane",
        Detail        "detail"         "i"               "detail"     "Show all that is known about the row",
        Zoom          "zoom"           "z"               "zoom"       "Zoom the pane",
        Output        "output"         "O"               "output"     "Show the output of the last run",
        History       "history"        "H"               "history"    "Show the current checkout's history",
        Help          "help"           "?"               "help"       "Show the keys",
        Redraw        "redraw"         "ctrl-l"          "redraw"     "Draw the screen again",
    }
    Review {
        NextHunk        "next_hunk"        "]"             "hunk"       "To the next hunk",
        PreviousHunk    "previous_hunk"    "["             "hunk"       "To the previous hunk",
        NextFile        "next_file"        "tab }"         "file"       "To the next file",
        PreviousFile    "previous_file"    "shift-tab {"   "file"       "To the previous file",
        NextFinding     "next_finding"     "f"             "finding"    "To the next finding, changed test or comment",
        PreviousFinding "previous_finding" "F"             "finding"    "To the previous one",
        NextMatch       "next_match"       "n"             "next"       "To the next match of the search",
        PreviousMatch   "previous_match"   "N"             "previous"   "To the previous match",
        NextPage        "next_page"        "space"         "page"       "Down a page",
        Fold            "fold"             "enter z"       "fold"       "Fold or unfold the file",
        WholeFile       "whole_file"       "x"             "whole file" "Show the whole file, or only its changes",
        SinceLastLook   "since_last_look"  "u"             "since last look" "Show only what has changed since you last looked",
        NextCommit      "next_commit"      ">"             "commit"     "Show the next commit by itself",
        PreviousCommit  "previous_commit"  "<"             "commit"     "Show the previous commit by itself",
        Comment         "comment"          "c"             "comment"    "Comment on the line or the file",
        SendComments    "send_comments"    "S"             "send"       "Send the comments to the agent",
    }
    Dialog {
        Confirm       "confirm"        "enter"           "save"       "Save or confirm",
        Cancel        "cancel"         "esc"             "close"      "Close, keeping the draft",
        NextField     "next_field"     "tab"             "next field" "To the next field",
        PreviousField "previous_field" "shift-tab"       "field"      "To the previous field",
        NewLine       "new_line"       "ctrl-j alt-enter" "new line"  "Break the line",
        Compose       "compose"        "ctrl-o"          "editor"     "Write the field in your editor",
        Yes           "yes"            "y"               "yes"        "Say yes",
        No            "no"             "n"               "no"         "Say no",
    }
}

impl Action {
    pub fn binding(self) -> &'static Binding {
        &BINDINGS[self as usize]
    }

    pub(super) fn context(self) -> KeyContext {
        self.binding().group.context()
    }
}
