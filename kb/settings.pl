% Every threshold: its name, value, range and meaning.
% Change one for a run with --set NAME=VALUE, or in a pack with setting(NAME, VALUE).

% Which sounds are sources.
:- new_setting(source_count, estimated, [estimated, integer(1, 16)],
               "How many sources sound at once.").
:- new_setting(notice_s, 0.04, number(0.005, 5),
               "How much recent sound a new direction needs before it is followed.").
:- new_setting(audible_s, 0.08, number(0, 5),
               "How much recent sound a followed direction needs before it is taken for a source.").
:- new_setting(expected_share, 0.3, number(0.3, 1),
               "Where source_count says that sources are there, this share of those two amounts is enough.").
:- new_setting(event_share, 0.015, number(0.001, 1),
               "A whole event has a source if one direction accounts for this share of its length plus a second.").
:- new_setting(echo_share, 0.15, number(0, 1),
               "Where the count is estimated, a sound below this share of the strongest may be an echo.").
:- new_setting(echo_s, 0.25, number(0, 60),
               "A source that has been heard for longer than this in all is no echo.").
:- new_setting(tone_smear_deg, 20, number(0, 180),
               "How far a room can smear a steady tone.").
:- new_setting(tone_smear_share, 0.4, number(0, 1),
               "And how much of it.").
:- new_setting(side_smear_deg, 40, number(0, 180),
               "How far a room can smear any sound towards an ear.").
:- new_setting(side_smear_share, 0.8, number(0, 1),
               "And how much of it.").
:- new_setting(side_echo_share, 1, number(0, 1),
               "What echo_share is for a sound that has been heard only beside an ear.").
:- new_setting(beside_ear_deg, 7.3, number(0, 90),
               "A source whose direction may err by this much has been heard only beside an ear.").
:- new_setting(pause_s, 0.4, number(0, 60),
               "How long after its last sound a source still counts as sounding.").
:- new_setting(probation_s, 3, number(0, 600),
               "How long after its first sound a source can still be dismissed.").
:- new_setting(same_place_deg, 6, number(0, 90),
               "Directions this close are one place.").

% Front and back.
:- new_setting(rival_ratio, 0.4, number(0, 1),
               "A mirror direction stays a rival while it has this share of the best one's support.").
:- new_setting(front_back_trust, 0.3, number(0, 1),
               "How far the localiser is trusted to tell front from back with no turn. Raise it for a model of your own head.").
:- new_setting(front_bias, 0.2, number(0, 1),
               "How clearly the localiser must favour the back, since sounds come more often from ahead.").
:- new_setting(telling_s, 0.06, number(0, 5),
               "How much sound must fit one direction alone before its mirror is called a phantom.").
:- new_setting(phantom_ratio, 0.2, number(0, 1),
               "A phantom gets at most this share of that sound.").
:- new_setting(rival_power, 9, number(0, 50),
               "For confidence, a rival's odds are its share of the best support, raised to this power.").
:- new_setting(half_sure_s, 0.03, number(0.001, 5),
               "The amount of sound that gives a confidence of one half.").
:- new_setting(half_sure_deg, 9, number(0.5, 90),
               "So does this standard error of hearing, where a source has been heard best.").

% What a sound is, and whether it matters.
:- new_setting(speech_score, 0.3, number(0.01, 1),
               "How likely all kinds of speech together must be for a sound to be speech.").
:- new_setting(sex_share, 0.85, number(0.51, 1),
               "The share of that which female or male speech needs; otherwise it is plain speech.").
:- new_setting(label_score, 0.25, number(0, 1),
               "How likely any other label must be; otherwise the sound is unknown.").
:- new_setting(sure_label_score, 0.9, number(0, 2),
               "An event with a label this likely is not listened to again until it is over.").
:- new_setting(expected_score, 0.1, number(0, 1),
               "How likely a label must be where it is expected.").
:- new_setting(alarm_score, 0.5, number(0, 1),
               "How likely an alarming label must be to draw attention.").
:- new_setting(alarm_s, 0.9, number(0, 60),
               "How long it must have gone on, unless it is over. The start of a word can sound like a cry.").
:- new_setting(attention_s, 5, number(0, 600),
               "How long an alarm, or an unseen speaker, keeps the attention.").
:- new_setting(brief_s, 0.2, number(0, 10),
               "A shorter sound is ignored.").
:- new_setting(faint_db, 3, number(-20, 60),
               "A sound whose mean level is less than this above the background is ignored.").
:- new_setting(handover_s, 0.6, number(0.1, 60),
               "How long another source must go on alone before a sound is cut in two.").

% Who spoke. Evidence is in nats: 3 is twenty to one for, and -3 as much against.
:- new_setting(seat_deg, 15, number(0, 180),
               "Utterances this close together come from one seat.").
:- new_setting(seat_evidence, 2, number(0, 50),
               "For whoever spoke last from that seat, and for whoever speaks next from it.").
:- new_setting(breath_s, 1, number(0, 60),
               "A pause this short may be a breath.").
:- new_setting(breath_evidence, 3, number(0, 50),
               "For whoever spoke from that seat just a breath away.").
:- new_setting(leap_s, 1.5, number(0, 60),
               "Nobody is expected to change seats within this time.").
:- new_setting(leap_evidence, -8, number(-50, 0),
               "Against whoever would have had to.").
:- new_setting(return_s, 20, number(0, 3600),
               "Nobody is expected to leave their seat, speak elsewhere and be back within this time.").
:- new_setting(return_evidence, -6, number(-50, 0),
               "Against whoever would have had to.").
:- new_setting(stranger_evidence, -1, number(-50, 50),
               "With no more than this for anyone known, a voice is a new person's.").
:- new_setting(least_voice_s, 0.3, number(0, 10),
               "How much voice it takes to make a new person.").
:- new_setting(revision_evidence, 0.5, number(0.1, 100),
               "By how much an earlier decision must be wrong to be revised.").
:- new_setting(merge_evidence, 3, number(0.5, 1000),
               "Two people are one if their looks are this alike, or their voices from one seat.").
:- new_setting(established_s, 6, number(0, 86400),
               "Two people who have each been heard for this long are never merged by their voices.").
:- new_setting(moved_merge_evidence, 12, number(0.5, 1000),
               "How alike their voices must be if they never shared a seat.").
:- new_setting(enrolled_evidence, 3, number(0, 1000),
               "A person whose voice is this like an enrolled one gets that name.").
:- new_setting(remembered_utterances, 16, integer(4, 200),
               "How many of the latest utterances can still be revised.").

% Faces, and which of them is speaking.
:- new_setting(found_views, 3, integer(1, 25),
               "In how many frames a face must be seen before it is taken for real.").
:- new_setting(found_s, 0.3, number(0, 3),
               "And over how long.").
:- new_setting(new_face_s, 0.7, number(0, 3),
               "How long a face that is not recognised is watched before it is taken for a new person.").
:- new_setting(known_face_evidence, 1.5, number(-20, 20),
               "With no more than this for anyone known, a face is a new person's.").
:- new_setting(mistaken_evidence, -4, number(-100, 0),
               "A face this unlike the rest of a person's is taken away from them.").
:- new_setting(stays_s, 10, number(0, 3600),
               "How long someone who has only been heard is expected to stay where they spoke.").
:- new_setting(sound_error_deg, 4, number(0.5, 90),
               "The standard error of a clear sound's direction, straight ahead.").
:- new_setting(sight_error_deg, 2, number(0.1, 90),
               "The standard error of a well-seen face's direction, any offset of the camera included.").
:- new_setting(talking_motion, 0.35, number(0.01, 10),
               "More mouth motion than this counts for a face as the speaker, and less against it.").
:- new_setting(mouth_weight, 2.5, number(0, 20),
               "The most that a mouth can count, either way.").
:- new_setting(unseen_weight, 0.1, number(0, 10),
               "The weight of a speaker where the camera has never looked, beside 1 for a face at the very place.").
:- new_setting(missed_weight, 0.02, number(0.0001, 10),
               "The weight of a speaker in view whose face was not found.").
:- new_setting(view_memory_s, 100, number(0.1, 86400),
               "The time over which a direction that was looked at becomes unknown again.").
:- new_setting(max_entropy, 0.8, number(0, 4),
               "With more bits of uncertainty than this, sight refuses to name a speaker.").
:- new_setting(sight_weight, 4, number(0, 20),
               "How much more sight counts than the voice, in deciding who spoke.").
:- new_setting(lead_evidence, 1, number(0, 50),
               "Where sight is unclear, the lead that a person needs. Without it, the utterance has no speaker.").
:- new_setting(watch_s, 1.2, number(0, 60),
               "How long the head watches a face that may be a new source, before it turns to settle that.").

% Turning the head.
:- new_setting(turn_strategy, likeliest, [likeliest, random, none],
               "Turn towards the likeliest direction, at random, or not at all.").
:- new_setting(survey, yes, [yes, no],
               "With likeliest, also turn for a source heard only from the side, and to serve all sources in a crowd.").
:- new_setting(sharp_deg, 4.5, number(0, 90),
               "A source whose direction may err by more than this has been heard only from the side.").
:- new_setting(max_turn_deg, 60, number(0, 180),
               "The largest single turn.").
:- new_setting(min_turn_deg, 20, number(0, 180),
               "The smallest turn worth making, if the range and max_turn_deg allow it.").
:- new_setting(turn_steps, 1, integer(1, 24),
               "Into how many steps a turn is divided, with a pause to listen after each.").
:- new_setting(listen_s, 0.5, number(0, 60),
               "How long the head rests and listens before it turns.").
:- new_setting(arrival_deg, 5, number(0, 45),
               "A head that stops this close to its target has arrived.").
:- new_setting(facing_deg, 10, number(1, 180),
               "A head that points this close to a source faces it.").
:- new_setting(patience_s, 1.5, number(0.1, 60),
               "How long a head that is asked to turn may stay still before the request is abandoned.").
:- new_setting(longest_turn_s, 10, number(0.1, 600),
               "How long any request may stand.").
:- new_setting(max_turns, 3, integer(1, 100),
               "How many turns are tried for one source before giving up.").
:- new_setting(crowd_turns, 4, integer(0, 100),
               "How many turns in all are made just because several sources sound at once.").
:- new_setting(crowd_turn_deg, 30, number(0, 180),
               "The smallest turn worth making then.").
:- new_setting(crowd_listen_share, 0.8, number(0, 10),
               "The share of listen_s for which the head rests then.").
:- new_setting(retry_s, 30, number(0, 86400),
               "How long after giving up on a source the head may turn for it again.").
:- new_setting(random_seed, 0, integer(0, 1000000000),
               "The seed for whatever rules do at random.").

% How the ears and the tracker measure.
:- new_setting(localiser, network, [network, mixtures],
               "The head model's network, or the report's Gaussian mixtures. A model with no network uses those.").
:- new_setting(tremor_deg, 1, number(0, 20),
               "A head that moves less than this within a tick is still.").
:- new_setting(scatter_deg, 2, number(0.5, 30),
               "The standard error of one glimpse from straight ahead.").
:- new_setting(head_error, 0.06, number(0, 1),
               "The share by which a head unlike the model's misjudges angles to the side.").
:- new_setting(gate, 3, number(0.5, 10),
               "How many standard errors a glimpse may lie from a direction and still count for it.").
:- new_setting(clear_lead, 4.5, number(0.1, 50),
               "By how many nats a source must explain a glimpse better than the others do, to get all of it.").
:- new_setting(faint_glimpse_s, 0.012, number(0.001, 0.1),
               "Less sound than this in a tick does not show that a source is still sounding.").
:- new_setting(murmur_share, 0.55, number(0, 1),
               "In lulls, directions count only if they fill this share of the time, as a fan does and an ambience does not.").
:- new_setting(ambience_s, 0.9, number(0.1, 3),
               "How much lull it takes to know where the background comes from. A third of this shows nothing yet.").
:- new_setting(quiet_worth, 0.15, number(0.01, 100),
               "Towards an event's direction, a tick counts this much plus the share of it that is loud.").
:- new_setting(ambience_discount, 25, number(0, 1000),
               "And a direction counts less by this many times the share of the time that the background comes from there.").
:- new_setting(wander_deg, 3, number(0, 90),
               "How far a source is expected to wander in a second.").
:- new_setting(memory_s, 2, number(0.1, 60),
               "The time over which recently heard sound fades.").

% How sound is cut into events. Levels are relative to the background, or to the sound itself.
:- new_setting(event_start_db, 10, number(1, 60),
               "How far above the background an event starts.").
:- new_setting(event_continue_db, 6, number(0, 60),
               "How far above the background it must stay to go on.").
:- new_setting(event_range_db, 15, number(3, 80),
               "Sound this far below the recent peak counts as a pause.").
:- new_setting(event_takeover_db, 15, number(3, 80),
               "A sound this much louder than the whole event starts a new one.").
:- new_setting(event_pause_s, 0.5, number(0.1, 5),
               "The pause that ends an event.").
:- new_setting(event_absorb_s, 8, number(1, 120),
               "A sound with no lull for this long becomes background.").
:- new_setting(event_longest_s, 10, number(1, 60),
               "An event is cut at this length.").

% How faces are followed from frame to frame.
:- new_setting(face_spread_deg, 2, number(0.1, 45),
               "How far a face may stray from where it was expected.").
:- new_setting(face_gap_s, 0.6, number(0.05, 60),
               "A face that is missed for longer counts as a new one when it is back.").
:- new_setting(face_margin, 2, number(0, 8),
               "So does one for which another reading of the frame comes within these nats.").
:- new_setting(face_sure_likeness, 6, number(-20, 20),
               "Looks less alike than this count against a face as the one that was being followed.").
:- new_setting(face_position_decay_s, 0.2, number(0.01, 60),
               "How fast the weight of a face's position falls while it is not seen.").
:- new_setting(face_looks_decay_s, 100, number(0.1, 86400),
               "How fast the weight of its looks does.").
:- new_setting(face_keep_s, 100, number(1, 3600),
               "How long after it has left a face can still be revised.").

% What the eyes and the voices report.
:- new_setting(in_view_s, 0.25, number(0, 60),
               "A face that has been missed for longer is reported as having left.").
:- new_setting(clear_voice_lead, 14, number(0, 1000),
               "An utterance that suits its speaker's voice, by this much more than any other, is not brought up again.").
