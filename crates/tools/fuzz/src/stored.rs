//! What people store and pass on: links, workspace files and lessons.

use regscope_course::{Glossary, Lesson};
use regscope_link::{Embed, Workspace};

/// A workspace that can be read is written and read again unchanged.
pub fn read_link(bytes: &[u8]) {
    let read = Workspace::from_file(bytes).or_else(|| Workspace::from_fragment(&String::from_utf8_lossy(bytes)));
    let Some(Ok(workspace)) = read else { return };
    assert_eq!(Workspace::from_file(workspace.to_file().as_bytes()), Some(Ok(workspace.clone())));
    if let Ok(fragment) = workspace.to_fragment() {
        assert_eq!(Workspace::from_fragment(&fragment), Some(Ok(workspace)));
    }
}

/// A lesson that can be read can be walked both ways, and its figures' attributes can be written and read again.
pub fn read_lesson(markdown: &str) {
    let Ok(lesson) = Lesson::read(markdown) else { return };
    let mut spot = lesson.opening(0);
    while let Some(next) = lesson.after(spot) {
        assert_eq!(lesson.before(next), Some(spot));
        lesson.figure(next);
        spot = next;
    }
    for figure in &lesson.figures {
        let mut again = Embed::default();
        again.set_all(&figure.attribute_text()).unwrap();
        assert_eq!(again.attribute_text(), figure.attribute_text());
    }
    let pieces = Glossary::read(markdown).unwrap().split(&lesson.title);
    assert_eq!(pieces.into_iter().map(|(piece, _)| piece).collect::<String>(), lesson.title);
}
