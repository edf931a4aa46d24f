//! Sound, pictures and video.

use super::{h264, jpeg, midi, mp4, says, script, shared, ttc, wav};

const FFMPEG: &str = "ffmpeg -v error -xerror -nostdin";

#[test]
fn a_title_grows_before_the_samples_of_a_wave() {
    wav(&shared("odd-length.wav"));
    let bytes = script(
        &format!("{FFMPEG} -f lavfi -i sine=d=0.01 -metadata title=Old a.wav; cat a.wav"),
        b"",
    );
    let samples = "python3 -c 'import wave; print(wave.open(\"in\").readframes(9999).hex())'";
    let grown = wav(&bytes).replacing("Old", "Longer");
    assert_eq!(says(samples, &grown), says(samples, &bytes));
    assert_eq!(
        says(
            "ffprobe -v error -show_entries format_tags=title -of csv=p=0 in",
            &grown
        ),
        "Longer\n"
    );
}

#[test]
fn chunk_offsets_follow_the_data_of_an_mp4() {
    mp4(&shared("faststart.mp4"));
    mp4(&shared("last-box-size-0.mp4"));
    for layout in ["+faststart", "+frag_keyframe+empty_moov"] {
        let make =
            "-f lavfi -i testsrc=d=1:s=32x32:r=5 -f lavfi -i sine=d=1 -g 2 -metadata title=Old";
        let bytes = script(
            &format!("{FFMPEG} {make} -movflags {layout} a.mp4; cat a.mp4"),
            b"",
        );
        let (frames, grown) = (
            format!("{FFMPEG} -i in -f framemd5 -"),
            mp4(&bytes).replacing("Old", "A longer title"),
        );
        assert_eq!(grown.len(), bytes.len() + 11);
        assert_eq!(says(&frames, &grown), says(&frames, &bytes), "{layout}");
    }
}

#[test]
fn a_comment_grows_in_a_jpeg_with_several_scans_and_restarts() {
    assert!(jpeg(&shared("progressive.jpg")).all("scan").len() > 1);
    let make = "-f lavfi -i testsrc=s=64x64 -frames 1 -f image2pipe -c ppm - | cjpeg -restart 1 -progressive | wrjpgcom -comment Old";
    let bytes = script(&format!("{FFMPEG} {make}"), b"");
    assert!(jpeg(&bytes).all("marker").contains(&&"Restart0".into()));
    let grown = jpeg(&bytes).replacing("Old", "A longer one");
    assert_eq!(says("rdjpgcom in", &grown), "A longer one\n");
    assert_eq!(
        script("djpeg -strict in", &grown),
        script("djpeg in", &bytes)
    );
}

#[test]
fn a_track_name_grows_before_notes_with_running_status() {
    assert!(midi(&shared("running-status.mid")).all("note_on").len() > 1);
    let table = "0, 0, Header, 0, 1, 96\n1, 0, Start_track\n1, 0, Title_t, \"Old\"\n1, 0, Note_on_c, 0, 60, 64\n\
        1, 200, Note_on_c, 0, 62, 64\n1, 200, End_track\n0, 0, End_of_file\n";
    let name = "n".repeat(200);
    let grown = midi(&script("csvmidi in", table.as_bytes())).replacing("Old", &name);
    assert_eq!(says("midicsv in", &grown), table.replace("Old", &name));
}

#[test]
fn a_sequence_parameter_set_gives_the_size_of_the_picture() {
    let made = [
        "-pix_fmt yuv420p -profile:v baseline",
        "-pix_fmt yuv444p",
        "-pix_fmt yuv420p -x264opts interlaced=1:cqm=jvt:nal-hrd=vbr -maxrate 1M -bufsize 1M",
    ]
    .map(|options| {
        script(
            &format!("{FFMPEG} -f lavfi -i testsrc=s=70x52 -frames 2 {options} -f h264 -"),
            b"",
        )
    });
    for bytes in made.into_iter().chain([shared("annex-b.h264")]) {
        let file = h264(&bytes);
        let size = format!("{},{}\n", file.all("width")[0], file.all("height")[0]);
        assert_eq!(
            size,
            says(
                "ffprobe -v error -f h264 -show_entries stream=width,height -of csv=p=0 in",
                &bytes
            )
        );
    }
}

#[test]
fn the_fonts_of_a_collection_take_a_longer_name() {
    let python = |program: &str| {
        format!("/usr/bin/python3 -c 'from fontTools.ttLib import TTCollection, TTFont\n{program}'")
    };
    let make = "c = TTCollection(); c.fonts = [TTFont(\"in\"), TTFont(\"in\")]; c.save(\"a.ttc\")";
    let font = std::fs::read(crate::support::sample("ttf/wedge.ttf")).unwrap();
    let bytes = script(&format!("{}; cat a.ttc", python(make)), &font);
    let names = python(
        "print(*[font[\"name\"].getDebugName(1) for font in TTCollection(\"in\")], sep=\"\\n\")",
    );
    let old = says(&names, &bytes);
    let renamed = ttc(&bytes).replacing(old.lines().next().unwrap(), "A longer name");
    assert_eq!(says(&names, &renamed), "A longer name\n".repeat(2));
}
