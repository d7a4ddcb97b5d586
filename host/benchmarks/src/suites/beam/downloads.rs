use crate::download::{Contents, Download, File};

macro_rules! tier {
    ($name:literal, $tier:literal, $contents:expr) => {
        Download {
            name: $name,
            path: concat!("beam/chats/", $tier),
            licence: "none stated in the repository; the authors' Hugging Face release is \
                      reported to be CC BY-SA 4.0",
            authors: "Mohammad Tavakoli, Alireza Salemi, Carrie Ye, Mohamed Abdalla, Hamed Zamani \
                      and J Ross Mitchell",
            url: concat!(
                "https://raw.githubusercontent.com/mohammadtavakoli78/BEAM/",
                "b2a3ee8ba12d68f83143dda191097dc3e028ddd3/chats/",
                $tier
            ),
            pins: include_str!("pins.txt"),
            contents: $contents,
        }
    };
}

pub(super) const DOWNLOADS: &[Download] = &[
    tier!("beam-100k", "100K", Contents::Pinned),
    tier!("beam-500k", "500K", Contents::Listed(|| files_of_tier(35))),
    tier!("beam-1m", "1M", Contents::Listed(|| files_of_tier(35))),
    tier!("beam-10m", "10M", Contents::Listed(|| files_of_tier(10))),
];

/// Not every conversation has a truncated chat.
fn files_of_tier(conversations: u32) -> Vec<File> {
    let names = [
        ("chat.json", false),
        ("chat_trunecated.json", true),
        ("probing_questions/probing_questions.json", false),
    ];
    let file = |number, (name, optional)| File { suffix: format!("/{number}/{name}"), optional };
    (1..=conversations).flat_map(|number| names.map(|name| file(number, name))).collect()
}
