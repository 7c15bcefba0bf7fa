//! The pages' icons, drawn with one stroke on a grid of 24. Words always stand beside them or in a label.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Activity,
    Agent,
    Bell,
    Camera,
    Check,
    Close,
    Document,
    Down,
    Download,
    Eye,
    Home,
    Link,
    List,
    Message,
    More,
    People,
    Plus,
    Question,
    Settings,
    Shield,
    Template,
    Up,
    Upload,
    Warning,
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Self::Activity => "M3 12h4l3-7 4 14 3-7h4",
            Self::Agent => "M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z",
            Self::Bell => "M5 17l1.5-2v-5a5.5 5.5 0 0 1 11 0v5l1.5 2zM10 20.5h4",
            Self::Camera => "M3 8h4l2-3h6l2 3h4v11H3zM12 16a3 3 0 1 0 0-6 3 3 0 0 0 0 6",
            Self::Check => "M5 12.5l4.5 4.5L19 7.5",
            Self::Close => "M6 6l12 12M18 6L6 18",
            Self::Document => "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6",
            Self::Down => "M6 9.5l6 6 6-6",
            Self::Download => "M12 4v11M7 10.5l5 5 5-5M5 20h14",
            Self::Eye => {
                "M2.5 12c5-8.5 14-8.5 19 0-5 8.5-14 8.5-19 0zM12 14.5a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5"
            }
            Self::Home => "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
            Self::Link => {
                "M9.5 14.5l5-5M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11"
            }
            Self::List => "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
            Self::Message => "M4 5h16v11H10l-4 4v-4H4z",
            Self::More => {
                "M5 12.7a.7 .7 0 1 0 0-1.4 .7 .7 0 0 0 0 1.4M12 12.7a.7 .7 0 1 0 0-1.4 .7 .7 0 0 0 0 1.4M19 12.7a.7 .7 0 1 0 0-1.4 .7 .7 0 0 0 0 1.4"
            }
            Self::People => {
                "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7M3 20a6 5.5 0 0 1 12 0M16 4.5a3.3 3.3 0 0 1 0 6.2M18 15a6 5.5 0 0 1 3 5"
            }
            Self::Plus => "M12 5v14M5 12h14",
            Self::Question => "M8 8.5a4 4 0 1 1 6 3.5c-1.3 .8-2 1.5-2 3M12 19v.1",
            Self::Settings => "M4 7h10M18 7h2M16 4.5v5M4 17h2M10 17h10M8 14.5v5",
            Self::Shield => "M12 3l8 3v5c0 5-3 8.5-8 10-5-1.5-8-5-8-10V6zM8.5 12l2.5 2.5 4.5-5",
            Self::Template => "M4 4h16v16H4zM4 9.5h16M10 9.5V20",
            Self::Up => "M6 14.5l6-6 6 6",
            Self::Upload => "M12 16V5M7 9.5l5-5 5 5M5 20h14",
            Self::Warning => "M12 5.5V14M12 18.5v.1",
        }
    }
}

impl fmt::Display for Icon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path();
        write!(
            f,
            r#"<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{path}"/></svg>"#
        )
    }
}

impl askama::filters::HtmlSafe for Icon {}
