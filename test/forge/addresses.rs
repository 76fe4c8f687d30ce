//! Properties of reading a remote's URL. `PROPTEST_CASES` makes the run longer.

use donedeck::forge::{Address, Target, TokenSource, without_credentials};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::targets::settings;

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Pieces of URLs in any order, which come far closer to being one than random text does.
fn jumble() -> impl Strategy<Value = String> {
    let pieces = "https://|ssh://|http://|git@|github\\.com|\\.ghe\\.com|a/b|/api/|\\.git|\\.\\.|::1|xn--|[a1/:@.?#%\\[\\]\\\\ ]|\\PC";
    let pieces = prop::collection::vec(prop::string::string_regex(pieces).unwrap(), 0..8);
    ("(https://|ssh://|git@)?", pieces, "([:/]a/b)?")
        .prop_map(|(start, pieces, end)| start + &pieces.concat() + &end)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_spelling_of_a_remote_names_the_same_repository(
        host in "[a-w][a-z0-9]{0,8}(-[a-z0-9]{1,3})?\\.example",
        path in prop::collection::vec("[A-Za-z0-9_][A-Za-z0-9_.-]{0,8}[A-Z0-9]", 2..5),
        port in 1024u16..,
        user in "(git@|me@example\\.com@)?",
        end in "(\\.git)?/?",
    ) {
        let name = path.join("/");
        for (url, site) in [
            (format!("https://{user}{host}/{name}{end}"), format!("https://{host}/")),
            (format!("HTTP://{user}{}:{port}/{name}{end}", host.to_uppercase()), format!("http://{host}:{port}/")),
            (format!("ssh://{user}{host}:{port}/{name}{end}"), format!("https://{host}/")),
            (format!("{user}{host}:{name}{end}"), format!("https://{host}/")),
            (format!("{user}{host}:/{name}{end}"), format!("https://{host}/")),
            (format!("{user}[2001:db8::7]:{name}{end}"), "https://[2001:db8::7]/".to_owned()),
        ] {
            let found = Address::parse(&url).map(|address| (address.site.to_string(), address.path));
            prop_assert_eq!(found, Some((site, path.clone())), "{}", url);
        }
    }

    #[test]
    fn no_password_survives_whatever_it_holds(
        user in "(me|s3cret)",
        password in "[0-9/:@?#%\\\\.a]{0,4}s3cret[0-9/:@?#%\\\\.a]{0,4}",
        scheme in "(https|http|ssh)",
        kind in "(|github|gitlab|gitea)",
    ) {
        let site = format!("{scheme}://{user}:{password}@git.example");
        let url = format!("{site}/ann/shop.git");
        for settings in [settings(&url, &kind, ""), settings("git@git.example:ann/shop", &kind, &site)] {
            let shown = format!("{:?}", Target::find(&settings));
            prop_assert!(!shown.contains("s3cret"), "{} gave {}", url, shown);
        }
        let message = without_credentials(&format!("cannot reach '{url}': no"));
        prop_assert_eq!(message, format!("cannot reach '{scheme}://git.example/ann/shop.git': no"));
    }

    #[test]
    fn a_local_path_is_no_forge(path in "(/|\\./|\\.\\./|file:///|~/)[a-z:@./]{0,20}") {
        prop_assume!(!path.contains("://") || path.starts_with("file"));
        prop_assert_eq!(Address::parse(&path), None);
    }

    #[test]
    fn any_text_gives_a_refusal_or_a_sound_target(
        url in jumble(),
        kind in "(|github|gitlab|gitea)",
        api_url in prop_oneof![3 => Just(String::new()), 1 => jumble()],
    ) {
        if let Ok(target) = Target::find(&settings(&url, &kind, &api_url)) {
            prop_assert!(target.api.username().is_empty() && target.api.password().is_none());
            prop_assert_eq!(target.graphql().origin(), target.api.origin());
            let names: Vec<_> = target.repository.split('/').collect();
            prop_assert!(names.len() >= 2 && names.iter().all(|name| !matches!(*name, "" | "." | "..")));
            if TokenSource::for_target(&target, None).is_ok_and(|all| all.contains(&TokenSource::Variable("GH_TOKEN"))) {
                let origin = target.api.origin().ascii_serialization();
                prop_assert!(origin == "https://api.github.com" || origin.ends_with(".ghe.com"));
            }
        }
    }
}
