import { type DependencyList, useEffect, useState } from "react";

/** The latest result of `request`, asked again when `inputs` change. Late replies are ignored. */
export function useFetched<Result>(request: () => Promise<Result> | null, inputs: DependencyList) {
  const [result, setResult] = useState<Result>();
  useEffect(() => {
    let wanted = true;
    request()?.then(
      (value) => wanted && setResult(value),
      (error) => wanted && Promise.reject(error),
    );
    return () => {
      wanted = false;
    };
    // biome-ignore lint/correctness/useExhaustiveDependencies: the caller lists them
  }, inputs);
  return result;
}

/** `value`, once it has stayed the same for `delay` milliseconds. */
export function useSettled<Value>(value: Value, delay: number) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delay);
    return () => clearTimeout(timer);
  }, [value, delay]);
  return settled;
}
