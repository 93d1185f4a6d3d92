% Every kind of fact, declared once: its level, its fields and its sentence.
% A field that ends in _deg is an angle (world frame, left positive), and one in _s a time.

% The clock and the head.
:- new_fact(measurement, now(time_s), "the time is {time_s}").
:- new_fact(scene, same_in_both_ears, "the channels carry one signal, as in a mono recording").
:- new_fact(measurement, input_ended, "the input has ended").
:- new_fact(measurement, head_range(low_deg, high_deg), "the head can point from {low_deg} to {high_deg}").
:- new_fact(measurement, head_still(azimuth_deg, since_s), "the head has rested at {azimuth_deg} since {since_s}").
:- new_fact(measurement, head_turning(azimuth_deg), "the head is turning, past {azimuth_deg}").
:- new_fact(measurement, head_moved(from_deg, to_deg, start_s), "the head moved from {from_deg} to {to_deg}").

% What the localiser hears in one tick. Amounts of sound are in seconds for which a direction dominated.
:- new_fact(measurement, glimpse(front_deg, back_deg, heard_s, front_share),
            "{heard_s} of sound came from {front_deg} or {back_deg}").

% What the tracker adds the glimpses up to. Favour is the share that the localiser gave to that side.
:- new_fact(measurement, stray_sound(azimuth_deg, mirror_deg, heard_s),
            "{heard_s} of sound from {azimuth_deg} or {mirror_deg} fits no known source").
:- new_fact(measurement, direction(source, azimuth_deg, heard_s, favour),
            "{heard_s} of {source}'s sound fits {azimuth_deg} (favour {favour})").
:- new_fact(measurement, told_apart(source, azimuth_deg, mirror_deg, for_s, against_s),
            "after a turn, {for_s} of {source} fits only {azimuth_deg}, and {against_s} only {mirror_deg}").
:- new_fact(measurement, blur(source, error_deg), "where {source} has been heard best, hearing errs by {error_deg:size}").
:- new_fact(measurement, heard(source, heard_s, first_s, last_s),
            "{source} was heard for {heard_s} between {first_s} and {last_s}").
:- new_fact(measurement, heard_lately(source, heard_s), "{source} was heard for {heard_s} lately").

% Events: stretches of sound. Their facts leave the board soon after they are over.
:- new_fact(measurement, sound(event, start_s, end_s, level_db),
            "{event} sounded from {start_s} to {end_s}, {level_db} above the background").
:- new_fact(measurement, over(event), "{event} is over").
:- new_fact(measurement, sounds_like(event, label, score), "{event} sounds like {label} ({score})").
:- new_fact(measurement, came_from(event, azimuth_deg, mirror_deg, heard_s),
            "{heard_s} of {event} came from {azimuth_deg} or {mirror_deg}").
:- new_fact(measurement, fits_source(event, source), "most of {event} was counted for {source}").

% Voices. Likeness is in nats: 0 says nothing, 3 is twenty to one for the same person, and -3 as much against.
:- new_fact(measurement, voice_heard(event, speech_s), "{event} holds {speech_s} of voice").
:- new_fact(measurement, voice_match(event, person, likeness), "{event} has likeness {likeness} to {person}'s voice").
:- new_fact(measurement, voices_alike(person, other, likeness, least_s),
            "the voices of {person} and {other} have likeness {likeness}, over at least {least_s} each").
:- new_fact(measurement, sounds_enrolled(person, name, likeness),
            "{person} has likeness {likeness} to the enrolled voice of {name}").

% What the eyes see. A face is one unbroken view of someone. Mouth motion is about 1 while talking, or unknown.
:- new_fact(measurement, camera(view_deg), "the camera sees {view_deg:size}").
:- new_fact(measurement, face(face, azimuth_deg, distance_m), "{face} is at {azimuth_deg}, some {distance_m} m away").
:- new_fact(measurement, face_left(face, azimuth_deg, last_s), "{face} was last seen at {azimuth_deg}, at {last_s}").
:- new_fact(measurement, face_seen(face, first_s, views, seen_s),
            "{face} has had {views} views or more, over {seen_s} from {first_s}").
:- new_fact(measurement, face_match(face, person, likeness), "{face} has likeness {likeness} to {person}'s looks").
:- new_fact(measurement, faces_alike(person, other, likeness),
            "the looks of {person} and {other} have likeness {likeness}").
:- new_fact(measurement, in_view_during(event, face, azimuth_deg, mouth_motion),
            "during {event}, {face} was at {azimuth_deg} with mouth motion {mouth_motion}").
:- new_fact(measurement, in_view_for(event, face, seen_s), "{face} was in view for {seen_s} of {event}").
:- new_fact(measurement, unwatched(event, azimuth_deg, unwatched_s),
            "{azimuth_deg}, where {event} may be, has been out of view for {unwatched_s}").

% Which sounds are sources: kb/sources.pl and rules/sources.py.
:- new_fact(event, new_sound(azimuth_deg, mirror_deg), "a new sound comes from {azimuth_deg} or {mirror_deg}").
:- new_fact(control, followed(source, azimuth_deg, mirror_deg),
            "{source} is followed, starting from {azimuth_deg} or {mirror_deg}").
:- new_fact(event, sounding(source), "{source} is sounding").
:- new_fact(event, outshone(source), "{source} is outshone by other sounds").
:- new_fact(event, stands_out(source), "{source} stands out").
:- new_fact(scene, believed(source), "{source} is taken for a real source").
:- new_fact(event, doubtful(source), "{source} has turned out to be doubtful").
:- new_fact(event, faded(source), "{source} faded before it stood out").
:- new_fact(event, duplicate(source, original), "{source} is {original} heard over again").

% Where sources are: kb/confusion.pl.
:- new_fact(event, candidate(source, azimuth_deg, support), "{source} may be at {azimuth_deg} (support {support})").
:- new_fact(event, phantom(source, azimuth_deg), "{source} at {azimuth_deg} is a phantom").
:- new_fact(scene, ruled_out(source, azimuth_deg), "{azimuth_deg} has been ruled out for {source}").
:- new_fact(scene, confused(source), "{source} is confused between front and back").
:- new_fact(event, rival(source, azimuth_deg), "{source} might instead be at {azimuth_deg}").
:- new_fact(scene, located(source, azimuth_deg), "{source} is located at {azimuth_deg}").
:- new_fact(event, confidence(source, value), "{source}'s direction has confidence {value}").

% What the sounds are: kb/sounds.pl and rules/sounds.py.
:- new_fact(event, speech(event), "{event} is speech").
:- new_fact(scene, named(event, label), "{event} is named {label}").
:- new_fact(event, heard_from(event, source), "{event} came from {source}").
:- new_fact(event, taken_over(event, time_s), "another source took {event} over at {time_s}").
:- new_fact(control, cut(event, time_s), "{event} is to end at {time_s}").
:- new_fact(scene, made(source, label, event), "{source} last made {label}, in {event}").
:- new_fact(scene, ignored(event), "{event} is ignored").
:- new_fact(scene, tuned_out(source), "{source} is tuned out").
:- new_fact(event, noteworthy(event), "{event} is noteworthy").
:- new_fact(scene, alarming(event), "{event} is alarming").
:- new_fact(control, attending(source, since_s), "{source} has had the attention since {since_s}").
:- new_fact(control, attention_lapsed(source), "{source} has had the attention for long enough").

% Whose face it is: kb/faces.pl and rules/faces.py.
:- new_fact(scene, person(person), "{person} has been met").
:- new_fact(event, found(face), "{face} has been seen for long enough to be real").
:- new_fact(event, might_show(face, person, evidence), "the evidence that {face} shows {person} is {evidence}").
:- new_fact(event, recognised_face(face, person), "{face} is likeliest to be {person}").
:- new_fact(event, new_face(face), "{face} has been watched, and is not recognised").
:- new_fact(control, next_face(face), "{face} is the next to be given a person").
:- new_fact(scene, shows(face, person), "{face} shows {person}").
:- new_fact(event, has_face(person), "{person} has been seen").
:- new_fact(event, last_seen(person, azimuth_deg), "{person} was last seen at {azimuth_deg}").
:- new_fact(event, mistaken_face(face, person), "{face} is not {person} after all").
:- new_fact(control, face_revised(face), "{face} has been revised once").
:- new_fact(control, out_of_mind(face), "{face} is too long past to be revised").

% Sound and sight together: kb/association.pl.
:- new_fact(event, cause(event, cause, probability), "{cause} caused {event} with probability {probability}").
:- new_fact(event, sight_says(event, verdict), "sight says of the speaker of {event}: {verdict}").
:- new_fact(scene, seen_speaking(event, face, azimuth_deg), "{face} is seen to speak {event}, at {azimuth_deg}").
:- new_fact(event, awaiting_sight(source), "watching may settle where {source} is").
:- new_fact(event, worth_a_look(source), "{source} is an unseen speaker whom a turn could bring into view").
:- new_fact(control, seeking(source, since_s), "the speaker at {source} has been looked for since {since_s}").

% Who spoke: kb/speakers.pl and rules/speakers.py.
:- new_fact(event, whole_speech(event, start_s, end_s), "{event} is speech, is over, and is not ignored").
:- new_fact(control, utterance(event, start_s, end_s), "{event} is remembered as an utterance").
:- new_fact(control, said_from(event, azimuth_deg, mirror_deg), "{event} was said from {azimuth_deg} or {mirror_deg}").
:- new_fact(control, cause_was(event, cause, probability), "{cause} caused {event} with probability {probability}").
:- new_fact(control, sight_said(event, verdict), "sight said of the speaker of {event}: {verdict}").
:- new_fact(control, long_past(event), "{event} is too long past to be revised").
:- new_fact(event, might_have_spoken(event, person, evidence), "the evidence that {person} spoke {event} is {evidence}").
:- new_fact(event, likely_speaker(event, person), "{person} is likeliest to have spoken {event}").
:- new_fact(event, stranger(event), "{event} is in a voice that is not known").
:- new_fact(event, misattributed(event, person), "{event} was not spoken by {person} after all").
:- new_fact(control, open_question(event), "{event} is the next to be given a speaker").
:- new_fact(control, worth_revising(event, person), "{event} is the next to be taken back, from {person}").
:- new_fact(control, revised(event), "{event} has been revised since the last new utterance").
:- new_fact(control, attributed(event, person), "{event} has been given to {person}").
:- new_fact(scene, known_as(person, name), "{person} is known as {name}").
:- new_fact(scene, spoke(event, person), "{person} spoke {event}").
:- new_fact(event, same_person(person, other), "{person} and {other} are one person").
:- new_fact(scene, merged(person, other), "{person} has been merged into {other}").

% Turning the head: kb/head.pl and rules/head.py.
:- new_fact(event, worth_a_turn(source, azimuth_deg),
            "{source}, likeliest at {azimuth_deg}, is worth a turn").
:- new_fact(event, crowded, "several sources sound at once").
:- new_fact(event, worth_facing(source, azimuth_deg), "{source} is worth facing, from {azimuth_deg}").
:- new_fact(control, ready_to_turn(azimuth_deg), "the head has listened at {azimuth_deg} and is free to turn").
:- new_fact(control, turn_planned(source, azimuth_deg, steps),
            "the plan for {source} is to reach {azimuth_deg} in {steps} step(s)").
:- new_fact(control, turn_requested(azimuth_deg, time_s), "a turn to {azimuth_deg} was asked for at {time_s}").
:- new_fact(control, turn_met(azimuth_deg), "the turn to {azimuth_deg} has been made").
:- new_fact(control, turn_overdue(azimuth_deg), "the turn to {azimuth_deg} is overdue").
:- new_fact(control, tried(source, from_deg, to_deg, time_s),
            "a turn from {from_deg} to {to_deg} was tried for {source}").
:- new_fact(control, out_of_turns(source), "turning has not settled where {source} is").
:- new_fact(control, given_up(source, time_s), "turning for {source} was given up at {time_s}").
:- new_fact(control, worth_another_try(source), "it is time to try again for {source}").
:- new_fact(scene, turned(azimuth_deg), "the head turned to {azimuth_deg}").

% What the rules do to the system itself.
:- new_fact(control, fired(rule), "the rule {rule} fired").
:- new_fact(control, focused(knowledge_source), "{knowledge_source} runs ahead of others").
:- new_fact(control, started(knowledge_source), "{knowledge_source} has been started").
:- new_fact(control, stopped(knowledge_source), "{knowledge_source} has been stopped").
