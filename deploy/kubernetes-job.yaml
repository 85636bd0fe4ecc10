# Splits a workload over identical GPUs, one shard a pod. Set the image, the daemon's URL and the
# node selector, and keep the 8 of --shard equal to completions. First:
#
#   kubectl create secret generic clsweep --from-literal=token=...
apiVersion: batch/v1
kind: Job
metadata:
  name: clsweep-tune
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 8
  template:
    spec:
      restartPolicy: OnFailure
      nodeSelector:
        nvidia.com/gpu.product: NVIDIA-H200
      containers:
        - name: tune
          image: clsweep:latest
          imagePullPolicy: IfNotPresent
          args:
            - tune
            - --workload=resnet50
            - --budget=10m
            - --shard=$(SHARD)/8
            - --push=http://clsweep:8737
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: CLSWEEP_TOKEN
              valueFrom:
                secretKeyRef: {name: clsweep, key: token}
          resources:
            limits:
              nvidia.com/gpu: 1
          volumeMounts:
            - {name: data, mountPath: /var/lib/clsweep}
      # It outlives a container that fails, so the next one resumes the sweep.
      volumes:
        - {name: data, emptyDir: {}}
