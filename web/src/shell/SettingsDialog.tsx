import { PlugZap } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { t } from "../i18n";
import { coded, translated } from "../i18n/coded";
import { messageOf } from "../state/notices";
import { useSessions } from "../state/sessions";
import { Button } from "../ui/Button";
import { Field } from "../ui/Field";
import { FormModal } from "../ui/Modal";

const ENDPOINTS = {
  OpenAI: "https://api.openai.com/v1",
  DeepSeek: "https://api.deepseek.com/v1",
  Qwen: "https://dashscope.aliyuncs.com/compatible-mode/v1",
  OpenRouter: "https://openrouter.ai/api/v1",
  Ollama: "http://localhost:11434/v1",
  "LM Studio": "http://localhost:1234/v1",
};

export function SettingsDialog() {
  const settings = useSessions((state) => state.settings);
  const [address, setAddress] = useState(settings?.base_url ?? "");
  const [model, setModel] = useState(settings?.model ?? "");
  const [key, setKey] = useState("");
  const [models, setModels] = useState<string[]>([]);
  const [result, setResult] = useState<Schemas["ConnectionTest"] | "testing">();
  const choice = {
    base_url: address.trim(),
    model: model.trim(),
    api_key: key.trim() || undefined,
  };
  const keepsKey = settings?.has_key && choice.base_url === settings.base_url;
  const locked = settings?.editable === false;
  const test = async () => {
    setResult("testing");
    const outcome = await api
      .testSettings({ ...choice, model: choice.model || undefined })
      .catch((error) => ({
        ok: false,
        message: messageOf(error),
        code: "",
        arguments: {},
        models: [],
      }));
    setResult(outcome);
    setModels(outcome.models);
    if (outcome.models.length === 1) setModel((typed) => typed || (outcome.models[0] ?? ""));
  };
  const point = (to: string) => {
    setAddress(to);
    setResult(undefined);
  };
  return (
    <FormModal
      title={t("Connect a model")}
      action={t("Save")}
      disabled={locked}
      submit={async () => useSessions.setState({ settings: await api.saveSettings(choice) })}
      extra={
        <Button
          tone="outline"
          icon={PlugZap}
          disabled={locked || !choice.base_url || result === "testing"}
          onClick={test}
        >
          {result === "testing" ? t("Testing…") : t("Test the connection")}
        </Button>
      }
    >
      <p>
        {locked
          ? t("Only the server’s owner can change the model.")
          : t("Any OpenAI-compatible endpoint will do. Only answering needs one.")}
      </p>
      <fieldset disabled={locked}>
        <div className="choices">
          {Object.entries(ENDPOINTS).map(([name, url]) => (
            <Button
              key={name}
              tone="outline"
              aria-pressed={url === address}
              onClick={() => point(url)}
            >
              {name}
            </Button>
          ))}
        </div>
        <Field
          data-first
          required
          type="url"
          label={t("Endpoint")}
          value={address}
          onChange={point}
        />
        <Field
          type="password"
          label={t("API key")}
          placeholder={
            keepsKey ? t("Saved. Leave empty to keep it.") : t("Local servers need none")
          }
          value={key}
          onChange={setKey}
        />
        <Field
          required
          label={t("Model")}
          placeholder={t("Test the connection to list them")}
          value={model}
          options={models}
          onChange={setModel}
        />
      </fieldset>
      {typeof result === "object" && (
        <p className="callout" data-tone={result.ok ? "good" : "danger"} role="status">
          {result.ok
            ? t("Connected: {n} model|Connected: {n} models", { n: models.length })
            : translated(coded(result.message, result))}
        </p>
      )}
    </FormModal>
  );
}
