"""The layout. Colours are the terminal's own, and borders mark what has the focus."""

CSS = """
Screen { overflow: hidden; }
/* These only place their children. Hidden, they are not drawn underneath them on every key. */
#panes, ListPane, #split { height: 1fr; visibility: hidden; }
#list, #detail, #banner, ListPane > LineInput { visibility: visible; }
#list, #detail { border: round ansi_bright_black; border-title-color: ansi_default; }
#list:focus, #detail:focus { border: round ansi_cyan; border-title-style: bold; }
#detail { padding: 0 1; }

.wide #split { layout: horizontal; }
.wide #list { width: 45fr; height: 1fr; }
.wide #detail { width: 55fr; height: 1fr; }
.wide FindingsPane #list, .wide OverviewPane #list, .wide ParametersPane #list, .wide ChangesPane #list { width: 68fr; }
.narrow #list { height: 11fr; }
.narrow #detail { height: 9fr; }
.narrow .reading #list { height: 3; }

LineInput, LineInput:focus, LineInput.-textual-compact {
    height: 1; border: none; padding: 0;
    background: ansi_default; background-tint: transparent; color: ansi_bright_blue;
}
LineInput:focus { text-style: bold; }
LineInput > .input--cursor { background: ansi_default; color: ansi_default; text-style: reverse; }
LineInput > .input--placeholder, LineInput > .input--suggestion { color: ansi_default; text-style: dim; }
#filter { padding: 0 1; }

Dialog { align: center middle; background: transparent; }
Dialog #frame {
    width: 100%; max-width: 100; height: auto; max-height: 100%; margin: 0 1; padding: 0 1;
    background: ansi_default; border: heavy ansi_cyan; border-title-color: ansi_default; border-title-style: bold;
}
Dialog.full #frame { max-width: 100%; height: 100%; margin: 0; border: round ansi_cyan; }
Dialog.full Viewport, Dialog.full TextArea, Dialog.full Horizontal { height: 1fr; }
EditForm Horizontal, Ask Horizontal { height: 1; }
EditForm Horizontal Bar { width: 20; }
Ask Horizontal Bar { width: 2; }
Horizontal LineInput { width: 1fr; }
EditForm Hint { margin-top: 1; height: 2; }
"""
