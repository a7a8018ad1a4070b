import { useState } from "preact/hooks";
import { visible } from "../format";
import { post } from "../source";
import { Card, useAttempt } from "./basics";
import { Text } from "./text";

interface Saved {
  file: string;
  recording: string;
  text: string;
}

export function SaveScenario({ experiment }: { experiment: string }) {
  const [name, setName] = useState("");
  const [saved, setSaved] = useState<Saved | null>(null);
  const [attempt, problem] = useAttempt();
  const save = (event: Event) => {
    event.preventDefault();
    setSaved(null);
    attempt(post<Saved>("scenario", { experiment, name }).then(setSaved));
  };
  return (
    <Card
      title="Keep it as a test"
      note="'elsewise test' measures this change again on the agent as it is then."
      wide
    >
      <form class="controls" onSubmit={save}>
        <input
          required
          size={44}
          aria-label="Scenario name"
          placeholder="What the scenario checks"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button>Save as a scenario</button>
      </form>
      {problem}
      {saved && (
        <>
          <p role="status">
            Saved <span class="code">{visible(saved.file)}</span>, with its recording{" "}
            <span class="code">{visible(saved.recording)}</span>.
          </p>
          <Text text={saved.text} code />
        </>
      )}
    </Card>
  );
}
