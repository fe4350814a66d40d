/* report.c: prints what went wrong with each flag, and the table of effects. */
#include <ctype.h>

#include "flags/trial.h"

static const struct outcome *outcome_of(const struct comparison *c, uint32_t subject,
                                        uint32_t entry)
{
    return &c->outcomes[entry * c->subjects.count + subject];
}

/* Messages that differ only in numbers and ids are of one group. */
static uint64_t group_of(const struct outcome *outcome)
{
    uint64_t key = hash_mix(1, outcome->ending);

    for (const char *c = outcome->message; *c; c++) {
        if (*c == '%')
            c += strcspn(c + 1, " ");
        else if (!isdigit((unsigned char)*c))
            key = hash_mix(key, (unsigned char)*c);
    }
    return key;
}

static void list_endings(struct comparison *c, uint32_t subject)
{
    static const char *const names[ENDING_COUNT] = {
        [ENDING_BOTH_REFUSE] = "error, as from the peer",
        [ENDING_REFUSED] = "error",
        [ENDING_CRASH] = "CRASH",
        [ENDING_FALLBACK] = "FALLBACK",
        [ENDING_INVALID] = "INVALID",
    };
    struct map sizes = {0};

    for (uint32_t n = 0; n < c->entries.count; n++)
        ++*map_put(&c->scratch, &sizes, group_of(outcome_of(c, subject, n)));
    for (uint32_t n = 0; n < c->entries.count; n++) {
        const struct outcome *outcome = outcome_of(c, subject, n);
        uint32_t *size = map_put(&c->scratch, &sizes, group_of(outcome));

        if (outcome->ending != ENDING_FINE && *size)
            printf("%s: %u x %s: %s\n    %s\n", c->subjects.at[subject].name, *size,
                   names[outcome->ending], outcome->message, c->entries.at[n].path);
        *size = 0;
    }
}

static void list_shortfalls(const struct comparison *c, uint32_t subject, bool by_us)
{
    for (uint32_t n = 0, listed = 0; n < c->entries.count && listed < c->list_length; n++) {
        const struct outcome *outcome = outcome_of(c, subject, n);

        if (outcome->by_peer && outcome->by_us == by_us && !(by_us && outcome->as_much)) {
            printf("%s: %s: %s\n", c->subjects.at[subject].name, by_us ? "not as much" : "missed",
                   c->entries.at[n].path);
            listed++;
        }
    }
}

/* Returns whether the flag does as well as it must. */
static bool print_row(const struct comparison *c, uint32_t subject)
{
    uint32_t left_out = 0, errors = 0, bugs = 0, peers = 0, ours = 0, both = 0, second = 0;
    uint32_t as_much = 0;

    for (uint32_t n = 0; n < c->entries.count; n++) {
        const struct outcome *outcome = outcome_of(c, subject, n);

        left_out += outcome->is_left_out;
        errors += outcome->ending == ENDING_REFUSED;
        bugs += outcome->ending >= ENDING_FIRST_BUG;
        peers += outcome->by_peer;
        ours += outcome->by_us;
        both += outcome->by_peer && outcome->by_us;
        as_much += outcome->by_peer && outcome->by_us && outcome->as_much;
        second += outcome->needed_second_try;
    }
    bool is_well = bugs == 0 && 100.0 * both >= c->least_share * peers;

    printf("%-42s%c %4u %6u %8u", c->subjects.at[subject].name, is_well ? ' ' : '!', bugs, errors,
           left_out);
    if (!c->subjects.at[subject].effect)
        printf("   (no measure of its effect)");
    else
        printf(" %6u %6u %6u", peers, ours, both);
    if (peers)
        printf(" %5.1f%% %7u %9u", 100.0 * both / peers, as_much, second);
    printf("\n");
    return is_well;
}

bool report(struct comparison *c)
{
    bool is_well = true;

    for (uint32_t subject = 0; subject < c->subjects.count; subject++) {
        list_endings(c, subject);
        list_shortfalls(c, subject, false);
        list_shortfalls(c, subject, true);
    }
    printf("%-43s %4s %6s %8s %6s %6s %6s %6s %7s %9s\n",
           arena_printf(&c->scratch, "on %u modules", c->entries.count), "bugs", "errors",
           "left out", "peer", "ours", "both", "share", "as much", "fast math");
    for (uint32_t subject = 0; subject < c->subjects.count; subject++)
        is_well &= print_row(c, subject);
    return is_well;
}
